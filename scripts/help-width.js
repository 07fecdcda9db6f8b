// Takes the place of string-width in the bundle. yargs lays out the help on every start, and string-width's Unicode
// tables are slow to load. The help is dlqh's own text, with no colour and a column to each character.
export default (text) => text.length;
