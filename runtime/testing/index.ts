export { toolCall, toolNamed, type ToolCall, type ToolCallOptions } from './tool-call.ts';
export type { ToolCase } from './tool-checks.ts';
export { checkTool } from './tool-contract.ts';
export type { Answer, Played } from './play.ts';
export { startTestStack, type TestStack, type TestStackOptions } from './stack.ts';
