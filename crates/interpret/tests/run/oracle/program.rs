//! A program under test. Its scenes share no data, so each is a small program of its own.

/// Starts the output of each scene. No generated value holds it.
const MARK: &str = "~~scene~~";

#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// Entries of working storage.
    pub data: Vec<String>,
    pub statements: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Program {
    pub name: String,
    pub scenes: Vec<Scene>,
}

/// What one engine made of a program.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub output: Vec<u8>,
    /// Why it did not reach its end.
    pub fault: Option<String>,
}

impl Program {
    pub fn source(&self) -> String {
        let name = &self.name;
        let mut text = format!(
            "       >>SOURCE FORMAT FREE\nIDENTIFICATION DIVISION.\nPROGRAM-ID. {name}.\n\
             DATA DIVISION.\nWORKING-STORAGE SECTION.\n"
        );
        text.extend(self.scenes.iter().flat_map(|scene| &scene.data).map(|entry| format!("{entry}.\n")));
        text += "PROCEDURE DIVISION.\n";
        for scene in &self.scenes {
            text += &format!("    DISPLAY '{MARK}'.\n");
            text.extend(scene.statements.iter().map(|statement| format!("    {statement}.\n")));
        }
        text + &format!("    GOBACK.\nEND PROGRAM {name}.\n")
    }
}

impl Outcome {
    /// The output of each scene that was started.
    pub fn scenes(&self) -> Vec<&[u8]> {
        let mark = format!("{MARK}\n");
        let starts: Vec<_> = memchr::memmem::find_iter(&self.output, &mark).collect();
        let ends = starts.iter().copied().skip(1).chain([self.output.len()]);
        starts.iter().zip(ends).map(|(start, end)| &self.output[start + mark.len()..end]).collect()
    }
}
