-- A stored sampler names its kind. Before this format there were two, and only bottom-k had a `k`.
UPDATE generations SET sampler = json_set(sampler, '$.kind', iif(sampler ->> '$.k' NOTNULL, 'bottom_k', 'normal'));
UPDATE explorations SET sampler = json_set(sampler, '$.kind', 'normal');
