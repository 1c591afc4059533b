// TLS and the API key, from the variables that Temporal's own CLI reads.
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { TLSConfig } from '@temporalio/client';
import { refuse } from '../../core/errors/refusal.ts';

export interface Security {
  tls: TLSConfig | boolean;
  apiKey?: string;
}

const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

function pem(name: string): Buffer | undefined {
  const [data, path] = [variable(`${name}_DATA`), variable(`${name}_PATH`)];
  if (data !== undefined && path !== undefined) {
    refuse('cannot_start', `Both ${name}_DATA and ${name}_PATH are set.`, 'Unset one of them.');
  }
  if (path === undefined) return data === undefined ? undefined : Buffer.from(`${data}\n`);
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refuse('cannot_start', `The file ${path} cannot be read (${code}).`, `Correct ${name}_PATH.`);
  }
}

export function securityFromEnvironment(): Security {
  const wanted = variable('TEMPORAL_TLS')?.toLowerCase();
  if (wanted !== undefined && !['true', '1', 'false', '0'].includes(wanted)) {
    refuse('cannot_start', 'TEMPORAL_TLS is neither true nor false.', 'Set it to one of those, or unset it.');
  }
  const apiKey = variable('TEMPORAL_API_KEY');
  const key = apiKey === undefined ? {} : { apiKey };
  if (wanted === 'false' || wanted === '0') return { tls: false, ...key };
  const [authority, name] = [pem('TEMPORAL_TLS_SERVER_CA_CERT'), variable('TEMPORAL_TLS_SERVER_NAME')];
  const tls: TLSConfig = {
    ...(authority && { serverRootCACertificate: authority }),
    ...(name !== undefined && { serverNameOverride: name }),
    ...clientCertificate(),
  };
  return { tls: Object.keys(tls).length > 0 ? tls : wanted !== undefined || apiKey !== undefined, ...key };
}

function clientCertificate(): Pick<TLSConfig, 'clientCertPair'> {
  const [crt, key] = [pem('TEMPORAL_TLS_CLIENT_CERT'), pem('TEMPORAL_TLS_CLIENT_KEY')];
  if (!crt && !key) return {};
  const remedy = 'Give both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, as PEM files of one pair.';
  if (!crt || !key)
    refuse('cannot_start', `The client ${crt ? 'key' : 'certificate'} for Temporal is missing.`, remedy);
  try {
    createSecureContext({ cert: crt, key });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    refuse('cannot_start', `The client certificate and key for Temporal cannot be used (${code}).`, remedy);
  }
  return { clientCertPair: { crt, key } };
}
