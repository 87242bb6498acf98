local check = require "check"

local function words(n) return py { alpha = 3, sigma = 0.4 }:sample(n) end

check.test("each row of merging is the distance after that many observations", function()
  local a, b, data = dp { alpha = 2 }, ngg { alpha = 2, sigma = 0.5 }, array(words(300))
  local curve = merging(a, b, data)
  check.equal(table.concat(curve:names(), " "), "n k distance jumps atoms lower")
  check.equal(curve.n[1], 0)
  check.equal(curve.n[#curve], 300)
  for _, row in ipairs(curve:slice(2, #curve):rows()) do
    local seen = data:slice(1, row.n)
    local detail = distance.detail(a:update(seen), b:update(seen))
    check.equal(row.k, tally(seen).k)
    check.close(row.distance, detail.value, 1e-12)
    check.close(row.lower, detail.lower, 1e-12)
  end
  check.equal(a.n + b.n, 0)
end)

check.test("random orders average to the mean over all orders", function()
  local a, b = dp { alpha = 1 }, py { alpha = 1, sigma = 0.5 }
  local function after(data) return distance(a:update(data), b:update(data)) end
  local tie, apart = after { 1, 1 }, after { 1, 2 }
  local chance = 3 / 5 * 2 / 4 -- of two of {1, 1, 1, 2, 3} being equal
  local error = math.abs(tie - apart) * math.sqrt(chance * (1 - chance) / 1000)
  for _, data in ipairs { { 1, 1, 1, 2, 3 }, tally.counts { 3, 1, 1 } } do
    local curve = merging(a, b, data, { sizes = { 2 }, repeats = 1000 })
    check.within(curve.distance[1], chance * tie + (1 - chance) * apart, 4 * error)
  end
  local base = law.normal(0, 1)
  local on_line = merging(dp { alpha = 1, base = base }, dp { alpha = 2, base = base },
    { 1, 1, 1, 2, 3 },
    { sizes = { 2 }, repeats = 1000 })
  check.within(on_line.k[1], 2 - chance, 4 * math.sqrt(chance * (1 - chance) / 1000))
end)

check.test("rate, peak and merged_at read the curve", function()
  local n = array.logspace(1, 1e4, 5)
  local curve = frame { kind = "merging", { "n", n:map(function(x)
    return math.floor(x + 0.5)
  end) },
    { "distance", { 0.01, 0.5, 0.2, 0.04, 0.004 } } }
  check.close(curve:rate(), -1, 1e-12)
  check.equal(curve:peak(), 10)
  check.equal(curve:merged_at(0.05), 1000)
  check.equal(curve:merged_at(0.001), nil)
  check.fails("eps must be", curve.merged_at, curve, -1)
end)

check.test("a size without the metric is left out", function()
  check.equal(merging(py { alpha = -0.2, sigma = 0.5 }, dp { alpha = 1 }, { 1, 2, 1 }).n[1], 1)
end)

check.test("sorted data are pointed out", function()
  local a, b, data = dp { alpha = 1 }, dp { alpha = 2 }, array(words(200))
  check.contains(merging(a, b, data:sorted()), "sorted")
  check.contains(merging(a, b, { "z", "z", "z", "z", "a", "a", "a", "m", "m", "m" }), "sorted")
  assert(not tostring(merging(a, b, data)):find("sorted"))
end)

check.test("merging takes no data, one observation, and a continuation", function()
  local a, b = dp { alpha = 1 }, dp { alpha = 2 }
  check.equal(merging(a, b, {}).distance[1], distance(a, b))
  check.equal(#merging(a, b, { "only" }), 2)
  local curve = merging(a:update { 1, 2 }, b:update { 2, 1 }, { 2, 3 }, { continue = true })
  check.equal(curve.n, array { 2, 3, 4 })
  check.equal(curve.distance[3], distance(a:update { 1, 2, 2, 3 }, b:update { 1, 2, 2, 3 }))
end)

check.test("studies refuse what means nothing", function()
  local a, b, data = dp { alpha = 1 }, dp { alpha = 2 }, { 1, 1, 2 }
  check.fails("already seen 3 observations", merging, a:update(data), b, data)
  check.fails("already seen 3 observations", compare, { a = a:update(data) }, data)
  check.fails("different data", merging, a:update { 1 }, b:update { 2 }, data, { continue = true })
  check.fails("different data", compare, { a = a:update { 1, 1, 2 }, b = b:update { 1, 2, 2 } })
  check.fails("cannot be ranked", compare, { a = a, b = dp { alpha = 1, base = law.normal(0, 1) } },
    data)
  check.fails("need data", compare, { a = a, b = b })
  check.fails("does not learn", merging, crm.gamma { alpha = 1 }, b, data)
  check.fails("did you mean 'sizes'", merging, a, b, data, { size = { 1 } })
  check.fails("sizes[1] must be from 0 to the 3", merging, a, b, data, { sizes = { 4 } })
end)

check.test("compare gives Bayes' rule on Ewens's formula", function()
  local ranking = compare({ low = dp { alpha = 1 }, high = dp { alpha = 4 } },
    { "a", "a", "a", "b" })
  local low, high = 2 / (1 * 2 * 3 * 4), 4 ^ 2 * 2 / (4 * 5 * 6 * 7)
  check.equal(ranking.model[1], "low")
  check.close(ranking.log_evidence[2], math.log(high), 1e-12)
  check.close(ranking.probability[1], low / (low + high), 1e-12)
  check.equal(ranking:distances().distance[1],
    distance(ranking:posterior "low", ranking:posterior "high"))
end)

check.test("fitted models pay for their parameters, however they were fitted", function()
  local data, a, b = words(400), dp { alpha = 1 }, py { alpha = 1, sigma = 0.5 }
  local ranking = compare({ dp = a, py = b }, data, { fit = true })
  for _, row in ipairs(ranking:rows()) do
    check.equal(row.parameters, row.model == "dp" and 1 or 2)
    check.close(row.score, row.log_evidence - row.parameters * math.log(400) / 2, 1e-14)
  end
  check.contains(ranking, "BIC")
  check.equal(compare { dp = a:fit(data), py = b:fit(data) }.score, ranking.score)
end)

check.test("parameters that were tuned by hand are paid for too", function()
  local data, twins = words(400), { given = dp { alpha = 3 }, tuned = dp { alpha = 3 } }
  local ranking = compare(twins, data, { tuned = { tuned = 2 } })
  check.equal(ranking.model[1], "given")
  check.close(ranking.probability[1] / ranking.probability[2], 400, 1e-10)
  check.fails("given", compare, twins, data, { tuned = { gvien = 1 } })
  check.fails("whole number", compare, twins, data, { tuned = { given = -1 } })
  check.fails("for each model", compare, twins, data, { tuned = 2 })
end)

check.test("sensitivity equals updating each prior afresh", function()
  local data, prior = words(200), ngg { alpha = 3, sigma = 0.4 }
  local grid = sensitivity(prior, data, { alpha = { 3, 30 }, sigma = { 0, 0.4 } })
  check.equal(#grid, 4)
  for _, row in ipairs(grid:rows()) do
    local other = ngg { alpha = row.alpha, sigma = row.sigma }:update(data)
    check.within(row.distance, distance(prior:update(data), other), 1e-12)
    check.close(row.log_evidence, other:log_evidence(), 1e-12)
  end
  check.equal(grid:figure()[1][1], "heatmap")
  check.fails("did you mean 'sigma'", sensitivity, prior, data, { sigam = { 0.1 } })
  check.fails("one or two parameters", sensitivity, prior, data, {})
end)
