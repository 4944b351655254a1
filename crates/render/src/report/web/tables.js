// The tables whose values stand in the source: the list of them, and one with its rows.

const tableAddress = ({ name, place }) => address("table", place.file_path, { name, line: place.start_line });
const tablePlace = ({ place }) => placeLink(place.file_path, place.start_line, place.end_line);
const tableLink = (one) => link(tableAddress(one), capitalised(one.words));

/** The tables in which some rules look. */
async function tablesOf(ids) {
  const wanted = new Set(ids);
  return (await load(estate.tables)).filter((one) => one.requirements.some((id) => wanted.has(id)));
}

async function tablesView(route) {
  const tables = await load(estate.tables);
  const cells = (one) => [tableLink(one), number(one.size), some(programLinks(one.programs, ownProgram(one.place.file_path)), 4), tablePlace(one)];
  const results = ({ q }) => {
    const found = tables.filter((one) => hasTerms(searchTerms(q), one.name, one.words, ...one.programs));
    return table(["Table", "Rows:", "Programs", "Values at"], found, cells);
  };
  return [heading("Tables"), await filtered(route, [["q", "Name or program"]], results)];
}

async function tableView(route) {
  const isWanted = ({ name, place }) =>
    place.file_path === route.name && name === route.query.name && `${place.start_line}` === route.query.line;
  const one = (await load(estate.tables)).find(isWanted);
  if (!one) throw new Error(`This run has no table ${route.query.name} in ${route.name}.`);
  const [columns, rows] = await load(one.values);
  const numbered = rows.map((row, index) => [`${index + 1}`, ...row.map((cell) => cell ?? "")]);
  const headings = ["Row:", ...columns.map((column) => capitalised(column.words) + (column.is_number ? ":" : ""))];
  const results = ({ q }) =>
    table(
      headings,
      numbered.filter((row) => hasTerms(searchTerms(q), ...row.slice(1))),
      (row) => row,
    );
  return [
    heading(capitalised(one.words), link(address("tables"), "Tables")),
    facts(
      ["Name", one.name],
      ["Values at", tablePlace(one)],
      ["Used by", one.requirements.length && some(one.requirements.map((id) => ruleLink(id)))],
    ),
    one.kind === "starting_values" && note("The program may change these values."),
    await filtered(route, [["q", "A value"]], results),
  ];
}
