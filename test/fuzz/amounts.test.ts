import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatDuration, parseDuration } from '../../core/values/duration.ts';
import { formatMoney, parseMoney } from '../../core/values/money.ts';
import { RUNS, soup } from './text.ts';

describe('a duration', () => {
  const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, seconds: 1000, Days: 86_400_000 };
  const TEN_YEARS = 3650 * UNITS.d;

  it('is its count times its unit, up to ten years', () => {
    const property = fc.property(fc.nat(10 ** 7), fc.constantFrom(...Object.entries(UNITS)), (count, [unit, ms]) => {
      expect(parseDuration(`${count}${unit}`)).toBe(count * ms <= TEN_YEARS ? count * ms : undefined);
    });
    fc.assert(property, RUNS);
  });

  it('is a whole number of milliseconds or nothing, whatever the text', () => {
    const property = fc.property(soup('1', '05', '999999999', '.', '-', 'e', ...Object.keys(UNITS)), (text) => {
      const ms = parseDuration(text) ?? 0;
      expect(Number.isSafeInteger(ms) && ms >= 0 && ms <= TEN_YEARS).toBe(true);
    });
    fc.assert(property, RUNS);
  });

  it('is shown in parts that can be read back, and that lose less than the smallest of them', () => {
    const property = fc.property(fc.oneof(fc.nat(200_000), fc.nat(), fc.integer({ min: 0, max: TEN_YEARS })), (ms) => {
      const shown = formatDuration(ms)
        .split(' ')
        .reduce((sum, part) => sum + parseDuration(part)!, 0);
      const grain = ms >= UNITS.d ? UNITS.h : ms >= UNITS.h ? UNITS.m : UNITS.s;
      expect(Math.abs(ms - shown)).toBeLessThan(grain);
    });
    fc.assert(property, RUNS);
  });
});

describe('an amount', () => {
  const DECIMALS = { USD: 2, EUR: 2, JPY: 0, KWD: 3, CLF: 4 };

  it('is read back as it was shown, in every currency', () => {
    const money = fc.record({
      minor: fc.maxSafeNat(),
      currency: fc.constantFrom(...Intl.supportedValuesOf('currency')),
    });
    fc.assert(
      fc.property(money, (given) => {
        expect(parseMoney(formatMoney(given))).toEqual(given);
      }),
      RUNS,
    );
  });

  it('is exactly the number that was written, or is refused with a cause and a remedy', () => {
    const unit = fc.oneof(fc.constantFrom('', '$', '€', ' usd', ...Object.keys(DECIMALS)), soup('US', '-'));
    const number = fc.oneof(
      fc.stringMatching(/^\d{1,4}([.,]\d{1,4}){0,3}$/),
      soup('0', '7', '000', '.', ',', '9007199254740993'),
    );
    const property = fc.property(unit, number, unit, (before, digits, after) => {
      const text = before + digits + after;
      const read = parseMoney(text);
      if (typeof read === 'string') return read.split('\n').length === 2;
      const [whole = '', fraction = ''] = text.replaceAll(/[^\d.]/g, '').split('.');
      const decimals = DECIMALS[read.currency as 'USD'] ?? 2;
      const isExact =
        BigInt(read.minor) * 10n ** BigInt(fraction.length) === BigInt(whole + fraction) * 10n ** BigInt(decimals);
      // `1,500` is one and a half in much of the world.
      return isExact && (!text.includes(',') || text.includes('.')) && !text.includes('-');
    });
    expect(() => fc.assert(property, RUNS)).not.toThrow();
  });
});
