-- A row for each failed clause of the candidates: its trial, how many cohorts that has, and which one this is.
-- What is proved of the variable $number[i] lies from $low[i] to $high[i].
SELECT gate.position, gate.cohorts, gate.cohort
FROM gate
SEMI JOIN (SELECT unnest($position) AS position) AS candidates USING (position)
JOIN (SELECT unnest($number) AS number, unnest($low) AS low, unnest($high) AS high) AS evidence USING (number)
WHERE evidence.high < gate.low OR evidence.low > gate.high
GROUP BY gate.position, gate.cohorts, gate.cohort, gate.clause, gate.arms
HAVING count(*) = gate.arms;
