// Runs once in the sandbox, before its globals are frozen. What it imports is shared by all workflows.
import './index.ts';
import './payload-converter.ts';

// The SDK takes a stack trace for every promise, for the UI's call stack. Its own frames come first.
Error.stackTraceLimit = 4;
