import { channelFields } from '../../../core/channel/schema.ts';
import type { Channel, ChannelFilter, Notice } from '../../../core/channel/types.ts';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import { factsOf } from '../../../core/notice/text.ts';
import { postJson, refusedBy, statusOf, urlSchema } from '../http.ts';

export interface SlackChannelOptions extends ChannelFilter {
  /** The incoming webhook's address. */
  url: string | undefined;
  /** Default `slack`. */
  name?: string;
}

const optionsSchema = strictObject({ ...channelFields, name: channelFields.name.default('slack'), url: urlSchema });

/** Slack's control characters, with which text could mention people or disguise a link. */
const escape = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const plain = (text: string): object => ({ type: 'plain_text', text: escape(text), emoji: false });

function messageOf(notice: Notice): object {
  const { title, summary, warnings, url } = notice;
  const lines = [title, ...[summary, ...warnings.map((each) => `Warning: ${each}`)].map((each) => `| ${each}`)];
  const link = url && { type: 'mrkdwn', text: `<${escape(url)}|Open it in the inbox>`, verbatim: true };
  const texts = [...[...lines, factsOf(notice)].filter(Boolean).map(plain), ...(link ? [link] : [])];
  return {
    text: escape(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: texts.map((text) => ({ type: 'section', text })),
  };
}

/** Posts each notice to a Slack incoming webhook. */
export function slackChannel(options: SlackChannelOptions): Channel {
  const { url, ...common } = orRefuse(check(optionsSchema, options), 'invalid_config', 'The Slack channel');
  return {
    ...common,
    send: (notice, { signal }) => postJson(url, JSON.stringify(messageOf(notice)), signal),
    async check({ signal }) {
      // A live hook refuses an empty message as a bad request. A revoked or mistyped one is forbidden or not found.
      const headers = { 'content-type': 'application/json' };
      const status = await statusOf(url, { method: 'POST', headers, body: '{}', signal });
      if (status >= 300 && status !== 400) throw refusedBy(url, status);
    },
  };
}
