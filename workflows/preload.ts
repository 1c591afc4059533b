// Runs once in the sandbox, before its globals are frozen. What it imports is shared by all workflows.
import './payload-converter.ts';
import './task.ts';

// The SDK takes a stack trace for every promise, for the UI's call stack. Its own frames come first.
Error.stackTraceLimit = 4;
