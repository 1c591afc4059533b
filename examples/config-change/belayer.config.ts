import { defineConfig } from 'belayer';
import { files } from 'belayer/tools/files';
import { git } from 'belayer/tools/git';
import { github } from 'belayer/tools/github';
import { shell } from 'belayer/tools/shell';

const { CLONE: root, GITHUB_REPOSITORY: repository, GITHUB_API_URL: url } = process.env;
if (!root || !repository) {
  throw new Error('Set CLONE to the folder of the clone, and GITHUB_REPOSITORY to its owner/name.');
}

export default defineConfig({
  tools: [
    ...files({ root }),
    ...shell({
      root,
      commands: {
        validate: { description: 'Run the validation tests', effect: 'read', run: ['node', 'test/manifests.mjs'] },
      },
    }),
    ...git({ root, author: { name: 'Config bot', email: 'config-bot@example.com' } }),
    ...github({ repository, url }),
  ],
  policy: {
    soft_window: '0s',
    rules: [{ id: 'deploy-files', match: { tools: ['files.*'], paths: ['deploy/**'], effects: ['write'] }, tier: 3 }],
  },
});
