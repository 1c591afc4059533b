// A team's own payload converter, whose payloads the default one cannot read.
const { defaultPayloadConverter } = require('@temporalio/common');

const encoding = new TextEncoder().encode('json/team');

exports.payloadConverter = {
  toPayload: (value) => ({ metadata: { encoding }, data: new TextEncoder().encode(JSON.stringify({ value })) }),
  fromPayload: (payload) =>
    new TextDecoder().decode(payload.metadata.encoding) === 'json/team'
      ? JSON.parse(new TextDecoder().decode(payload.data)).value
      : defaultPayloadConverter.fromPayload(payload),
};
