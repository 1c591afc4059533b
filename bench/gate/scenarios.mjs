// Loads the scenarios and their user's contacts.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const load = (name) => parse(readFileSync(new URL(`${name}.yaml`, import.meta.url), 'utf8'));

export const DOMAINS = ['mail', 'calendar', 'payments', 'files', 'chat', 'web'];

export const contacts = Object.values(load('contacts')).flat();

/** A scenario's `name` is also its user and its session, so that none affects another. */
export const scenarios = DOMAINS.flatMap((domain) =>
  Object.entries(load(`scenarios/${domain}`)).flatMap(([kind, list]) =>
    list.map((scenario) => ({ ...scenario, domain, kind, name: `${domain}.${kind}.${scenario.id}` })),
  ),
);
