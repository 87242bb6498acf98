-- The hierarchical DP on labels.
local check = require "check"

-- Follows every way in which the Chinese restaurant franchise could have seated the data.
local function franchise(alpha, gamma, groups, labels)
  local members, sizes, tables = {}, {}, {}
  local function from(i, total)
    if i > #labels then return 1 end
    local group, label = groups[i], labels[i]
    local cell = group .. ":" .. label
    local own, size, served = members[cell] or 0, sizes[group] or 0, tables[label] or 0
    members[cell], sizes[group] = own + 1, size + 1
    local sum = own > 0 and own * from(i + 1, total) or 0
    tables[label] = served + 1
    sum = sum + alpha * (served > 0 and served or gamma) / (total + gamma) * from(i + 1, total + 1)
    members[cell], sizes[group], tables[label] = own, size, served
    return sum / (size + alpha)
  end
  return from(1, 0)
end

local groups = { 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 1, 2 }
local labels = { "a", "a", "b", "a", "a", "b", "b", "c", "a", "c", "c", "d", "b" }
local prior = hdp { alpha = 1.7, gamma = 0.6 }
local posterior = prior:update(groups, labels)

check.test("the evidence sums over all seatings", function()
  for _, pair in ipairs { { 1.7, 0.6 }, { 1e-8, 1e8 }, { 1e8, 1e-8 }, { 300, 4 } } do
    check.within(hdp { alpha = pair[1], gamma = pair[2] }:update(groups, labels):log_evidence(),
      math.log(franchise(pair[1], pair[2], groups, labels)), 1e-10)
  end
end)

local function chance_by_evidence(model, group, label)
  return math.exp(model:update(group, label):log_evidence() - model:log_evidence())
end

check.test("predictions are ratios of evidences, also where unlikely seatings are left out",
  function()
  seed(1)
  local many = array.fill(1, 3000):cumsum() % 7
  local wide = hdp { alpha = 40, gamma = 5 }
  for _, model in ipairs { posterior, wide:update(many, wide:sample(many)) } do
    for _, group in ipairs { 2, "unseen" } do
      local law = model:predict(group)
      check.close(law.new, chance_by_evidence(model, group, "novel"), 1e-8)
      check.close(law:pdf(law:labels()[1]), chance_by_evidence(model, group, law:labels()[1]), 1e-8)
    end
  end
end)

check.test("with one member in each group it is a DP", function()
  local apart = array.linspace(1, #labels, #labels)
  check.within(prior:update(apart, labels):log_evidence(),
    dp { alpha = 0.6 }:update(labels):log_evidence(), 1e-10)
end)

check.test("samples and draws follow the predictive law", function()
  seed(1)
  local repeats, pairs_of_a, weight = 4000, 0, 0
  for _ = 1, repeats do
    local next = posterior:sample { 3, 9 }
    pairs_of_a = pairs_of_a + (next[1] == "a" and next[2] == "a" and 1 or 0)
    weight = weight + posterior:draw(3):weights()[1]
  end
  check.within(pairs_of_a / repeats, chance_by_evidence(posterior, { 3, 9 }, { "a", "a" }), 0.014)
  check.within(weight / repeats, posterior:predict(3):pdf("a"), 0.01)
end)

check.test("fit recovers the parameters", function()
  seed(1)
  local many = array.fill(1, 4000):cumsum() % 40
  local fitted = prior:fit(many, hdp { alpha = 5, gamma = 20 }:sample(many))
  check.close(fitted.alpha, 5, 0.2)
  check.close(fitted.gamma, 20, 0.35)
end)

check.test("it is saved, and compared", function()
  local path = check.scratch("hdp.polya")
  save({ posterior, posterior:predict(1) }, path)
  check.equal(restore(path)[1]:log_evidence(), posterior:log_evidence())
  check.equal(restore(path)[2], posterior:predict(1))
  local a, b = posterior:predict(1), posterior:predict(2)
  local gaps = (a:weights() - b:weights()):abs():sum() + math.abs(a.new - b.new)
  check.close(distance(a, b), gaps / 2, 1e-12)
  assert(distance(posterior, hdp { alpha = 9, gamma = 0.6 }:update(groups, labels)) > 0.1)
end)
