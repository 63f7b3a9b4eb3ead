-- A heavy query for sqlite3: a generated table, an index, a join and a sort.
PRAGMA temp_store = MEMORY;
CREATE TABLE sale AS
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 220000)
  SELECT i AS id, i * 7919 % 50021 AS customer, i * 104729 % 997 AS amount FROM n;
CREATE INDEX by_customer ON sale(customer);
SELECT a.amount, count(*), sum(b.amount) AS total
  FROM sale a JOIN sale b USING (customer)
  GROUP BY a.amount ORDER BY total DESC, a.amount LIMIT 3;
