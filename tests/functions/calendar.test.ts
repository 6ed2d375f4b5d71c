import { expect, test } from 'vitest';
import { civilFromDays, dateOf, daysFromCivil, timeOf, timestampAt } from '../../src/data/calendar.ts';
import { formatValue, parseValue } from '../../src/data/text-form.ts';
import { checkTimeZone } from '../../src/data/time-zone.ts';

test('the calendar agrees with Date, day by day through 400 years and in strides beyond', () => {
  const wrong: number[] = [];
  for (let days = -2_000_000; days < 90_000_000; days += Math.abs(days) < 74_000 ? 1 : 997) {
    const date = new Date(days * 86_400_000);
    const { year, month, day } = civilFromDays(days);
    const same = year === date.getUTCFullYear() && month === date.getUTCMonth() + 1 && day === date.getUTCDate();
    if (!same || daysFromCivil(year, month, day) !== days) wrong.push(days);
  }
  expect(wrong).toEqual([]);
});

test('timestamps keep every microsecond on both sides of 2^53', () => {
  for (const days of [-2_440_588, -104_251, -104_250, -1, 0, 104_249, 104_250, 106_762_939]) {
    for (const micros of [0, 1, 86_399_999_999]) {
      const timestamp = timestampAt(days, micros);
      expect([dateOf(timestamp), timeOf(timestamp)]).toEqual([days, micros]);
      expect(
        parseValue('timestamp', formatValue('timestamp', timestamp, { timeZone: 'UTC', iso: true }), 'UTC'),
      ).toEqual(timestamp);
    }
  }
});

test('ISO output ends in Z or in the offset', () => {
  const instant = timestampAt(daysFromCivil(2024, 5, 31), 72_000_000_001);
  expect(formatValue('timestamptz', instant, { timeZone: 'UTC', iso: true })).toBe('2024-05-31T20:00:00.000001Z');
  expect(formatValue('timestamptz', instant, { timeZone: 'Asia/Tokyo', iso: true })).toBe(
    '2024-06-01T05:00:00.000001+09:00',
  );
});

test('zone names are checked, and their case corrected', () => {
  expect(['utc', 'europe/paris', 'Asia/Kolkata'].map(checkTimeZone)).toEqual(['UTC', 'Europe/Paris', 'Asia/Kolkata']);
  expect(() => checkTimeZone('Mars/Base')).toThrow(expect.objectContaining({ code: '22023' }));
});
