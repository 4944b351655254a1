//! What the dataflow is told of one file. It holds no line, so most edits change nothing.

use shallflow_dataflows::linking::Fact;
use shallflow_model::flow::{Binding, Medium};
use shallflow_model::tidy;

use crate::file::{File, medium_of, program_key, store_key, transaction_key};

pub fn facts(file: &File) -> Vec<Fact> {
    let (flow, key, path, mut facts) = (&file.flow, file.key, &file.path, Vec::new());
    let member = program_key(&shallflow_source::member_name(path));
    facts.extend(file.doors.iter().map(|&(name, _)| Fact::Defines {
        name,
        file: key,
        path: path.clone(),
        rank: u8::from(name != member),
    }));
    for call in &flow.calls {
        for name in file.callee_keys(call) {
            facts.push(match call.is_transaction {
                true => Fact::Starts { file: key, transaction: name },
                false => Fact::Calls { name, file: key, path: path.clone() },
            });
            facts.extend(file.step_key(call.owner).map(|step| Fact::Runs { step, file: key, program: name }));
        }
    }
    for &(name, channel) in file.names() {
        let channel = &flow.channels[channel as usize];
        facts.push(Fact::Uses { file: key, name, is_dd: medium_of(channel) == Medium::File });
    }
    for binding in &flow.bindings {
        match binding {
            Binding::Dd { name, channel } => {
                let (step, store) = (file.step_key(flow.channels[*channel as usize].owner), file.name_key(*channel));
                facts.extend(step.zip(store).map(|(step, store)| Fact::Allocates {
                    step,
                    dd: store_key(Medium::File, name),
                    store,
                }));
            }
            Binding::CicsFile { name, data_set } | Binding::SameData { name, data_set } => {
                let medium =
                    if matches!(binding, Binding::CicsFile { .. }) { Medium::CicsFile } else { Medium::DataSet };
                let (name, of) = (store_key(medium, name), store_key(Medium::DataSet, data_set));
                facts.push(Fact::Alias { name, of });
                facts.extend([name, of].map(|name| Fact::Uses { file: key, name, is_dd: false }));
            }
            Binding::Transaction { name, program } => {
                let program = program_key(program);
                facts.push(Fact::Transaction { name: transaction_key(name), file: key, program });
                facts.push(Fact::Calls { name: program, file: key, path: path.clone() });
            }
        }
    }
    tidy(&mut facts);
    facts.shrink_to_fit();
    facts
}
