// The folder that a pack is confined to. Shared, so that files, shell and git draw the same boundary.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { quote } from '../../core/errors/problem.ts';
import { NotApplied } from '../../core/tool/not-applied.ts';

export const TRASH = '.belayer-trash';

const DENIED = [
  '**/.env*',
  '**/*.{pem,key,p8,p12,pfx,ppk,jks,keystore}',
  '**/id_{rsa,dsa,ecdsa,ed25519}{,_sk}',
  '**/.{ssh,gnupg,aws,netrc,npmrc,pgpass,git-credentials}',
  // Whoever writes in .git chooses what git runs, and .belayer holds the ledger and its key.
  '**/.{git,belayer}',
];

export interface RootOptions {
  /** The folder, absolute or relative to the working directory. */
  root: string;
  /** Globs to deny, besides `.env*`, key files, `.git` and `.belayer`. */
  deny?: string[];
  /** Globs that are exempt from all those, such as `.env.example`. */
  allow?: string[];
}

const globs = z.array(z.string().min(1)).default([]);
export const rootShape = { root: z.string().min(1), deny: globs, allow: globs };

export const pathSchema = z
  .string()
  .max(4096)
  .regex(/^\P{Cc}+$/u, 'This is not a path.\nGive one relative to the root, with no control characters.');

export const pathsSchema = z.union([pathSchema, z.array(pathSchema).min(1).max(1000)], {
  error: 'A path is needed here.\nGive one relative to the root, or a list of 1 to 1,000.',
});

export interface FileInRoot {
  /** Relative to the root, with links resolved and forward slashes: what policy sees. */
  path: string;
  file: string;
}

export interface Root {
  folder(): string;
  denies(path: string): boolean;
  /** Throws `NotApplied` for a path that is denied or leads outside. It need not exist. */
  locate(path: string, options?: { followLastLink: boolean }): FileInRoot;
}

/** Like `realpath`, but the end may be missing, and a link to a missing file is still followed. */
function resolveLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  const parent = resolveLinks(dirname(file));
  const here = join(parent, basename(file));
  let target: string;
  try {
    target = readlinkSync(here);
  } catch {
    return here;
  }
  return resolveLinks(resolve(parent, target));
}

/** A glob that matches a folder covers all that is in it. */
function covering(patterns: string[]): (path: string) => boolean {
  const plain = patterns.map((glob) => glob.normalize().replaceAll(/^\.?\/|\/$/g, ''));
  const matches = picomatch(plain, { dot: true, nocase: true });
  return (path) =>
    path
      .normalize()
      .split('/')
      .some((_, i, parts) => matches(parts.slice(0, i + 1).join('/')));
}

export function rootOf({ root, deny = [], allow = [] }: RootOptions): Root {
  const given = resolve(root);
  const [denied, allowed, trashed] = [covering([...DENIED, ...deny]), covering(allow), covering([`**/${TRASH}`])];
  const denies = (path: string): boolean => trashed(path) || (denied(path) && !allowed(path));

  // Looked up at each call, since a server may load the config on a machine that lacks the folder.
  function folder(): string {
    try {
      return realpathSync.native(given);
    } catch (cause) {
      throw new NotApplied(`The root ${given} cannot be opened. Make the folder, or correct \`root\`.`, { cause });
    }
  }

  function locate(typed: string, { followLastLink } = { followLastLink: true }): FileInRoot {
    const top = folder();
    const named = resolve(top, typed);
    const within = (file: string): string => relative(top, file).split(sep).join('/') || '.';
    let file: string;
    try {
      file = followLastLink ? resolveLinks(named) : join(resolveLinks(dirname(named)), basename(named));
    } catch (cause) {
      const { code = 'ELOOP' } = cause as NodeJS.ErrnoException;
      throw new NotApplied(`${quote(typed)} cannot be followed (${code}). Check each part of the path.`, { cause });
    }
    const path = within(file);
    if (/^\.\.(\/|$)/.test(path) || isAbsolute(path)) {
      throw new NotApplied(`${quote(typed)} leads outside the root. Give a path inside it.`);
    }
    if (denies(path) || denies(within(named))) {
      throw new NotApplied(`${quote(typed)} is a denied path. Ask a person for what you need from it.`);
    }
    return { path, file };
  }

  return { folder, denies, locate };
}
