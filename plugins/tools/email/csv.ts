import { parse } from 'csv-parse/sync';
import type { Entry } from './entry.ts';

// Headings are compared in lower case, without accents, spaces or punctuation.
const ADDRESS = /email|^mail(address|adresse)?\d*$|courriel|correo|messagerie|postaelettronica/;
const ABOUT_ADDRESS = /typ|tipo|label|name|naam|nom|format|status|optin|optout|subscri|verified/;
const FULL =
  /^(name|fullname|displayname|contact|contactname|anzeigename|nomcomplet|nomaafficher|nom|nombre|nome|naam)$/;
const GIVEN = /^(firstname|givenname|first|vorname|prenom|nombre|nome|voornaam)$/;
const MIDDLE = /^(middlename|additionalname)$/;
const FAMILY = /^(lastname|familyname|surname|last|nachname|nom|nomdefamille|apellidos?|cognome|achternaam)$/;
const COMPANY = /^(company|organi[sz]ation(1?name)?|firma|societe)$/;

function headingOf(cell: string): string {
  return cell
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(/[^a-z\d@]/g, '');
}

function addressColumns(row: string[]): number[] {
  return row
    .map(headingOf)
    .flatMap((heading, i) =>
      ADDRESS.test(heading) && !ABOUT_ADDRESS.test(heading) && !heading.includes('@') ? i : [],
    );
}

function parseWith(text: string, delimiter: string, to?: number): string[][] {
  const lenient = { relax_column_count: true, relax_quotes: true, skip_empty_lines: true, ltrim: delimiter !== '\t' };
  return parse(text, { delimiter, record_delimiter: ['\r\n', '\n', '\r'], ...lenient, ...(to && { to }) });
}

/** The first row with an address that stands below a heading for addresses. */
function firstDataRow(rows: string[][]): number {
  const heading = rows.findIndex((row) => addressColumns(row).length > 0);
  const data = rows.findIndex((row, i) => heading !== -1 && i > heading && row.some((cell) => /\S@\S/.test(cell)));
  return data === -1 ? Infinity : data;
}

/** The widest row above the data that names an address column. A title above the table is narrower. */
function findHeader(text: string): { delimiter: string; index: number } | undefined {
  const readings = [',', ';', '\t', '|'].flatMap((delimiter) => {
    try {
      return [{ delimiter, rows: parseWith(text, delimiter, 20) }];
    } catch {
      return [];
    }
  });
  // By any reading, since under the wrong delimiter someone's notes could pass for headings.
  const data = Math.min(...readings.map(({ rows }) => firstDataRow(rows)));
  const candidates = readings.flatMap(({ delimiter, rows }) =>
    rows.slice(0, data).map((row, index) => ({
      delimiter,
      index,
      width: addressColumns(row).length > 0 ? row.filter(Boolean).length : 0,
    })),
  );
  return candidates.filter(({ width }) => width > 0).toSorted((a, b) => b.width - a.width || b.index - a.index)[0];
}

/** Only address columns are read, so that an address in someone's notes does not become a contact. */
export function readCsv(text: string): Entry[] {
  const header = findHeader(text);
  if (!header) {
    parseWith(text, ',');
    throw new Error('It is not a vCard, and has no column with a heading such as "Email" or "E-mail Address".');
  }
  const [headings = [], ...rows] = parseWith(text, header.delimiter).slice(header.index);
  const columns = addressColumns(headings);
  const at = (pattern: RegExp): number => headings.findIndex((cell) => pattern.test(headingOf(cell)));
  const parts = [GIVEN, MIDDLE, FAMILY].map(at);
  const full = headings.findIndex((cell, i) => FULL.test(headingOf(cell)) && !parts.includes(i));
  const company = at(COMPANY);
  return rows.map((row) => {
    const names = [row[full], parts.map((i) => row[i] ?? '').join(' '), row[company]];
    return { name: names.find((name) => name?.trim()) ?? '', addresses: columns.map((i) => row[i] ?? '') };
  });
}
