-- Models whose traits are given: frequency models, paintboxes and graphs.
local check = require "check"
local support = require "plugins.traits.support"

local A, probability = traits.allocation, support.probability
local THETA = { { 0.3, 0.2 }, { 0.1, 0.05 }, { 0.4 } }
local DUSTY = traits.frequency { theta = THETA, dust = { 0.5, 0.25 } }
local CONSTRAINED = traits.frequency { theta = THETA, dust = { 0.5 },
  allowed = { { 1, 1 }, { 2 } } }
local BOX = traits.paintbox { memberships = {
  { regular = { 2, 1 }, probability = 0.4 },
  { regular = { [2] = 1 }, dust = { 2 }, probability = 0.3 },
  { regular = { 1 }, dust = { 0, 1 }, probability = 0.2 },
} }
local GRAPH = traits.graph { weights = { 1, 2, 3, 5 } }

check.test("values computed independently", function()
  check.close(DUSTY:update(A { { 1, 2, 2 }, { 1 }, { 3, 3 } }):log_evidence(), -8.65390744345, 1e-9)
  check.close(DUSTY:update(A { { 1 }, { 1 }, { 2, 3 } }):log_evidence(), -7.09002999602, 1e-9)
  check.close(probability(GRAPH, traits.from_edges({ 1, 2, 3 }, { 2, 3, 1 })), 7566 / 68921, 1e-13)
  check.close(probability(traits.graph { weights = { 1, 3 }, loops = true }, A { { 1, 1 } }),
    10 / 16, 1e-13)
end)

check.test("probabilities sum to 1, and agree under restriction and permutation", function()
  local all = support.allocations(support.possible_traits(2, 2), 2, 6)
  for _, model in ipairs {
    traits.frequency { theta = THETA },
      traits.frequency { theta = { { 0.5, 0.5 }, { 0.2 }, { 1 } } },
    CONSTRAINED, BOX, GRAPH, traits.graph { weights = dp { alpha = 2 }, loops = true },
  } do
    local sum, first, examples, traits_expected = 0, {}, {}, 0
    for _, data in ipairs(all) do
      local p = probability(model, data)
      if p > 0 then
        local key = tostring(data:restrict(1))
        sum, first[key], examples[key] = sum + p, (first[key] or 0) + p, data:restrict(1)
        traits_expected = traits_expected + p * data.k
        check.close(probability(model, data:permute { 2, 1 }), p, 1e-12)
      end
    end
    check.close(sum, 1, 1e-12, tostring(model))
    check.close(model:expected_new(2), traits_expected, 1e-10)
    local second = 0
    for key, p in pairs(first) do
      check.close(probability(model, examples[key]), p, 1e-12, key)
      second = second + p * model:update(examples[key]):expected_new(1)
    end
    check.close(model:expected_new(1) + second, traits_expected, 1e-10)
  end
end)

check.test("P / kappa depends on the profile alone", function()
  local a, b = A({ { 1, 2 }, { 1, 2 }, { 3, 3 } }, 3), A({ { 1, 2 }, { 2, 3 }, { 1, 1 } }, 3)
  check.equal(a:profile(), b:profile())
  check.close(probability(DUSTY, a) / 3, probability(DUSTY, b) / 6, 1e-13)
  check.close(math.exp(DUSTY:log_etpf(a)), probability(DUSTY, b) / 6, 1e-13)
end)

check.test("the constraint {{1}} and a paintbox both give Kingman's partitions", function()
  local box = traits.paintbox { memberships = {
    { regular = { a = 1 }, probability = 0.5 }, { regular = { b = 1 }, probability = 0.3 },
    { dust = { 1 }, probability = 0.2 },
  } }
  local partition = traits.from_clusters { 1, 2, 1 }
  local want = 0.5 ^ 2 * (0.3 + 0.2) + 0.3 ^ 2 * (0.5 + 0.2)
  check.close(probability(box, partition), want, 1e-13)
  check.close(probability(traits.kingman { 0.5, 0.3 }, partition), want, 1e-13)
  check.equal(probability(traits.kingman { 0.5, 0.3 }, A { { 1, 1 } }), 0)
end)

check.test("a feature paintbox of independent features is a frequency model", function()
  local box = traits.paintbox { memberships = {
    { regular = { 1, 1 }, probability = 0.12 }, { regular = { 1, 0 }, probability = 0.18 },
    { regular = { 0, 1 }, probability = 0.28 },
  } }
  local data = A({ { 1, 3 }, { 3 } }, 4)
  check.close(probability(box, data), probability(traits.frequency { theta = { 0.3, 0.4 } }, data),
    1e-13)
end)

check.test("samplers follow the evidence", function()
  support.check_sampler(DUSTY, 1, A { { 1, 2 }, { 2, 2 } }, 5000)
  support.check_sampler(CONSTRAINED, 2, A { { 1, 2 }, { 1 }, { 2 } }, 5000)
  support.check_sampler(BOX, 2, A { { 1, 1 }, { 1 } }, 5000)
  support.check_sampler(GRAPH, 3, A { { 1, 2 }, { 1 }, { 2 } }, 5000)
  support.check_sampler(traits.graph { weights = py { alpha = 1, sigma = 0.3 }, loops = true }, 2,
    A { { 1 }, { 1 } }, 5000)
end)

check.test("edges follow the evidence wherever the weight lies", function()
  support.check_sampler(traits.graph { weights = { 2, 0, 5, 1 }, loops = true }, 2,
    A { { 1, 2 }, { 1 }, { 2 } }, 3000)
  support.check_sampler(traits.graph { weights = { 1, 1e200, 0, 2, 3 } }, 3,
    A { { 1, 2 }, { 1 }, { 2 } }, 3000)
  check.equal(traits.graph { weights = { 0, 3 }, loops = true }:sample(2), A { { 1, 1, 2, 2 } })
end)

-- Every next index that holds known traits 1 to k, and at most `most` new ones, up to twice each.
local function next_indices(k, most)
  local found = {}
  for code = 0, math.tointeger(3 ^ k) - 1 do
    for ones = 0, most do
      for twos = 0, most - ones do
        local counts = {}
        for t = 1, k do counts[t] = code // math.tointeger(3 ^ (t - 1)) % 3 end
        for j = 1, ones + twos do counts[k + j] = j <= ones and 1 or 2 end
        table.insert(found, counts)
      end
    end
  end
  return found
end

check.test("predictions are sums of ratios of evidences", function()
  local path = A { { 1 }, { 1, 2, 3, 3 }, { 2 } }
  for _, case in ipairs {
    { traits.frequency { theta = THETA }, A { { 1, 2, 2 }, { 3 } } }, { CONSTRAINED, path },
    { BOX, A { { 1, 1, 2 }, { 1 }, { 2, 2 } } }, { GRAPH, path:restrict(2) },
    { traits.graph { weights = py { alpha = 1, sigma = 0.3 }, loops = true }, path },
    { traits.graph { weights = crm.gengamma { alpha = 2, sigma = 0.5 }, loops = true }, path },
  } do
    local model, seen = table.unpack(case)
    local chances, new, total = { 0, 0, 0 }, 0, 0
    for _, counts in ipairs(next_indices(seen.k, 3)) do
      local p = probability(model, seen:join(traits.from_matrix { counts }))
        / probability(model, seen)
      total, new = total + p, new + p * (#counts - seen.k)
      for t = 1, seen.k do chances[t] = chances[t] + (counts[t] > 0 and p or 0) end
    end
    local prediction = support.round_trip(model:update(seen):predict())
    check.close(total, 1, 1e-8, tostring(model))
    check.within(prediction.expected_new, new, 1e-8, tostring(model))
    for t = 1, seen.k do check.within(prediction:chance(t), chances[t], 1e-8, tostring(model)) end
    check.equal(#prediction:frame(), seen.k)
    check.fails("only the mean", function() return prediction.new end)
    local apart = distance.detail(prediction, traits.ibp { mass = 9 }:predict())
    check.equal(apart.metric, "chances")
    check.close(apart.value, chances[1] + chances[2] + chances[3] + 9 - new, 1e-8)
  end
end)

check.test("draws average to the predictions", function()
  seed(5)
  local seen = traits.from_labels { { "a", "a", "b" }, { "a", "c", "c" } }
  for _, model in ipairs { DUSTY, BOX } do
    local posterior, sum = model:update(seen), 0
    for _ = 1, 2000 do sum = sum + posterior:draw():weights():slice(1, 3) / 2000 end
    check.equal(posterior:draw():labels()[3], "c")
    for t = 1, 3 do check.within(sum[t], posterior:predict().chances[t], 0.025) end
  end
  check.equal(GRAPH:draw():weights(), array { 1, 2, 3, 5 })
  check.close(DUSTY:draw().left_out, 0.75, 1e-15)
  local star = traits.from_edges({ "hub", "hub", "hub" }, { "x", "hub", "y" })
  local graph, hub = traits.graph { weights = dp { alpha = 2 }, loops = true }:update(star), 0
  for _ = 1, 500 do hub = hub + graph:draw():weights()[1] / 500 end
  check.equal(graph:draw():labels()[1], "hub")
  check.within(hub, 4 / (6 + 2), 0.03)
end)

check.test("without loops, two edges coincide as often as random weights say", function()
  seed(1)
  local weights, want, got = crm.gamma { alpha = 2 }, 0, 0
  local graph, ends = traits.graph { weights = weights }, dp { alpha = 2 }
  for _ = 1, 2000 do
    local w = ends:draw():weights()
    local squares = (w ^ 2):sum()
    want = want + 2 * (squares ^ 2 - (w ^ 4):sum()) / (1 - squares) ^ 2 / 2000
    local sample = graph:sample(2)
    assert(sample:is_features() and sample.memberships == 4)
    got = got + (sample.k == 2 and 1 / 2000 or 0)
  end
  check.within(got, want, 0.045)
  check.equal(graph:predict().expected_new, 2)
  check.fails("loops = true", graph.update, graph, A { { 1 }, { 1 } })
end)

check.test("a graph's popularities can be fitted", function()
  seed(2)
  local data = traits.graph { weights = py { alpha = 5, sigma = 0.6 }, loops = true }:sample(5000)
  local fitted = traits.graph { weights = py { alpha = 1, sigma = 0.2 }, loops = true }:fit(data)
  check.within(fitted.weights.sigma, 0.6, 0.07)
  check.fails("no two edges meet", fitted.fit, fitted:prior(), A { { 1 }, { 1 }, { 2 }, { 2 } })
end)

check.test("a graph that learns leaves its copies alone, and knows what is no graph", function()
  local prior = traits.graph { weights = dp { alpha = 2 }, loops = true }
  local edges = traits.from_edges({ 1, 2, 3 }, { 2, 3, 3 })
  local first = prior:update(edges:restrict(2))
  local before, all = first:log_evidence(), first:update(edges[3])
  check.equal(first:log_evidence(), before)
  check.close(all:log_evidence(), prior:update(edges):log_evidence(), 1e-14)
  check.equal(first:observe(edges[3]):log_evidence(), all:log_evidence())
  for _, odd in ipairs { A { { 1, 2, 2 }, { 2 } }, A({ { 2, 2 } }, 2), A({ { 1, 1 } }, 2),
    A({ { 1, 1, 1, 1 } }, 2) } do
    check.equal(prior:update(odd):log_evidence(), -math.huge)
  end
end)

check.test("a paintbox may be a function", function()
  local calls = 0
  local box = traits.paintbox { memberships = function()
    calls = calls + 1
    return { regular = { [1000] = calls }, dust = { 0, calls % 2 } }
  end }
  check.equal(box:sample(3), A { { 1, 2, 2, 3, 3, 3 }, { 1, 1 }, { 3, 3 } })
  check.fails("can only sample", box.update, box, A { { 1 } })
  check.fails("can only sample", box.predict, box)
  check.fails("can only sample", box.draw, box)
  check.fails("boom", box.sample, traits.paintbox { memberships = function() error "boom" end }, 1)
end)

check.test("posteriors survive a file", function()
  seed(3)
  for _, model in ipairs { DUSTY, CONSTRAINED, BOX, GRAPH } do
    local data = model:sample(5)
    local resumed = support.round_trip(model:update(data:restrict(2))):update(data:slice(3))
    check.close(resumed:log_evidence(), model:update(data):log_evidence(), 1e-13)
  end
end)

check.test("bad probabilities and exponential sums are refused", function()
  check.fails("theta[2] sum to 1.1", traits.frequency, { theta = { { 0.1 }, { 0.6, 0.5 } } })
  check.fails("sum to 1.2", traits.paintbox,
    { memberships = { { probability = 0.6 }, { probability = 0.6 } } })
  check.fails("memberships[1]: a multiplicity", traits.paintbox,
    { memberships = { { regular = { 0.5 }, probability = 1 } } })
  check.fails("has any chance", traits.frequency, { theta = { { 0.5 } }, allowed = { { 1, 1 } } })
  check.fails("two weights", traits.graph, { weights = { 1 } })
  check.fails("sum to at most 1", traits.kingman, { 0.7, 0.7 })
  local dusty = traits.paintbox { memberships = { { dust = { 1e4 }, probability = 1 } } }
  check.fails("of memory", dusty.sample, dusty, 1e9)
  dusty = traits.frequency { dust = { 5 }, allowed = { array.fill(1, 1e4) } }
  check.fails("of memory", dusty.sample, dusty, 1e9)
  seed(4)
  local wide = traits.frequency { theta = array.linspace(0.1, 0.9, 60) }
  check.fails("the limit is", wide.log_evidence, wide:update(wide:sample(200)))
  local outcomes = {}
  for k = 1, 20 do outcomes[k] = { regular = { [k] = 1 }, probability = 0.05 } end
  local box = traits.paintbox { memberships = outcomes }
  check.fails("the limit of", box.log_evidence, box:update(box:sample(50)))
end)
