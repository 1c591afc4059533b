import type { Guard } from './guard.ts';

/** What takes content out of the ledger. */
export const ERASURE: Record<string, Required<Guard>> = {
  'erase-large': {
    without: "a large value outlasts its task's erasure",
    file: 'ledger/tasks/erase.ts',
    cut: ['await deleteChunks(db, id);', ''],
    test: ['test/ledger/large-erased.test.ts', 'is erased with its task'],
  },
  'erase-requests': {
    without: 'a request keeps its parameters through erasure',
    file: 'ledger/tasks/erase.ts',
    cut: ['erasedRequest(before, request, keepsHistory)', 'request'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
  'erase-masks': {
    without: 'the history keeps a secret that only a result showed',
    file: 'core/task/ending/erase.ts',
    cut: ['maskText(text, secrets)', 'text'],
    test: ['test/ledger/history.test.ts', 'a line does not keep a value'],
  },
  'erase-history': {
    without: 'the history is kept past its period',
    file: 'ledger/tasks/erase.ts',
    cut: ['hasHistory && now < before.endedAt + (await historyPeriod(ledger, db))', 'hasHistory'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
  'erase-words': {
    without: 'an erased task is still found by its words',
    file: 'ledger/tasks/erase.ts',
    cut: ['await deleteWords(db, id)', 'void 0'],
    test: ['test/ledger/history.test.ts', 'details go with the undo period'],
  },
};
