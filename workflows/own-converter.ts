// The converter that payload-converter.ts guards. If the config names one of its own, the bundle has that in its place.
export { defaultPayloadConverter as payloadConverter } from '@temporalio/workflow';
