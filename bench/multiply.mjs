// Fills a ledger with copies of the rows that real tasks left, under other ids and as if from earlier days.
// A copy's content cannot be opened, so copies only give tables and indexes their size. Real tasks are what is timed.
import Libsql from 'libsql';

const OWNER = { tasks: 'id', steps: 'task', requests: 'task', tallies: 'task', chains: 'id', audit: 'chain' };
const DAY_MS = 86_400_000;

export function multiply(file, total) {
  const db = new Libsql(file, { timeout: 60_000 });
  const all = (sql) => db.prepare(sql).all();
  const [{ count }] = all('select count(*) as count from tasks');
  const [{ last }] = all('select max(seq) as last from tasks');
  // One in ten is still waiting.
  db.exec(`create temp table models as
    select * from (select id from tasks where status = 'completed' order by seq limit 45)
    union all select * from (select id from tasks where status = 'waiting' order by seq limit 5);
    create temp table copies as with recursive n(i) as (select ${last} union all select i + 1 from n
    where i < ${last + Math.ceil((total - count) / 50) - 1}) select i from n;
    begin immediate`);
  for (const [table, owner] of Object.entries(OWNER)) {
    const columns = all(`pragma table_info(${table})`)
      .map(({ name }) => name)
      .filter((name) => name !== 'seq');
    const value = (name) => {
      if (['id', owner, 'session_id'].includes(name)) return `'copy' || i || '-' || t.${name}`;
      if (name === 'key') return `case when key like '%/user/%' and at < 9e15 then key else key || i end`;
      return ['at', 'created_at', 'updated_at'].includes(name) ? `${name} - ${DAY_MS} - i` : `t.${name}`;
    };
    db.exec(`insert into ${table} (${columns.join()}) select ${columns.map(value).join()}
      from copies cross join models cross join ${table} t on t.${owner} = models.id`);
  }
  db.exec('commit; pragma wal_checkpoint(truncate)');
  const [{ stored }] = all('select count(*) as stored from tasks');
  db.close();
  return stored;
}
