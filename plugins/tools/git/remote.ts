import { NotApplied } from '../../../core/tool/not-applied.ts';
import { complaint, withoutCredentials, type Repository } from './repository.ts';

export interface Remote {
  /** With no credentials. */
  url: string;
  /** The commit of each branch. */
  tips: Map<string, string>;
  defaultBranch: string | undefined;
}

/** Asks the place that a push would go to, which need not be the one that is fetched from. */
export async function readRemote(repository: Repository, name: string): Promise<Remote> {
  const [url = '', ...more] = (await repository.git(['remote', 'get-url', '--push', '--all', name])).split('\n');
  if (more.length > 0) throw new NotApplied(`The remote ${name} has several push URLs. Use a remote that has one.`);
  const target = url === (await repository.git(['remote', 'get-url', name])) ? name : url;
  const listing = await repository.git(['ls-remote', '--symref', '--', target, 'HEAD', 'refs/heads/*']);
  const heads = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  return {
    url: withoutCredentials(url),
    tips: new Map(heads.map(([, commit = '', branch = '']) => [branch, commit])),
    defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1],
  };
}

/** Moves one remote branch, only if it is still at `from`. Null stands for no branch. */
export async function moveRemote(
  repository: Repository,
  name: string,
  { branch, from, to }: { branch: string; from: string | null; to: string | null },
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const only = ['--no-follow-tags', '--recurse-submodules=no', `--force-with-lease=${ref}:${from ?? ''}`];
  const ran = await repository.run(['push', '--porcelain', ...only, '--', name, `${to ?? ''}:${ref}`]);
  if (/^=\t/m.test(ran.stdout)) throw new NotApplied(`Someone else has just made the same push to ${branch}.`);
  if (ran.code === 0) return;
  // A 401 or 403 can only answer a request that was not carried out.
  if (
    /^!\t.*\t\[(remote )?rejected\]/m.test(ran.stdout) ||
    /Authentication failed|could not read Username|returned error: 40[13]/.test(ran.stderr)
  ) {
    throw new NotApplied(`The push was refused: ${complaint(ran)}`);
  }
  throw new Error(`The remote did not confirm the push, and may have taken it: ${complaint(ran)}`);
}
