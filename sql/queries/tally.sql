SELECT entry.key, sum(entry.value)::BIGINT
FROM (SELECT unnest(map_entries(tally::JSON::MAP(VARCHAR, INTEGER))) AS entry FROM compilations)
GROUP BY ALL ORDER BY ALL;
