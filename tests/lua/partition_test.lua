local check = require "check"

local function priors(base)
  return {
    dp{alpha = 2, base = base}, py{alpha = 2, sigma = 0.5, base = base},
    py{alpha = -0.3, sigma = 0.6, base = base}, ngg{alpha = 2, sigma = 0.5, base = base},
    ngg{alpha = 0.01, sigma = 0.9, base = base},
  }
end

local small = tally.spectrum{2, 1, [4] = 1}

-- Calls `visit` with each partition of 1..n, as labels in order of first appearance.
local function each_partition(n, visit, labels, k)
  labels, k = labels or {}, k or 0
  if #labels == n then return visit(labels) end
  for label = 1, k + 1 do
    table.insert(labels, label)
    each_partition(n, visit, labels, math.max(k, label))
    table.remove(labels)
  end
end

check.test("evidence, discovery and latent mass match high-precision quadrature", function()
  for _, case in ipairs {
    { ngg{alpha = 2, sigma = 0.5}, small, -8.94742961172, 0.428891984146, 4.38671179477 },
    { ngg{alpha = 100, sigma = 0.3}, tally.spectrum{[1] = 2000, [500] = 100},
      -240688.143033, 0.0135753987887, 706.964490526 },
    { py{alpha = 2, sigma = 0.5}, small, -8.90555283162, 0.4, 4 },
  } do
    local posterior = case[1]:update(case[2])
    check.close(posterior:log_evidence(), case[3], 1e-9)
    check.close(posterior:discovery(), case[4], 1e-8)
    check.close(posterior:latent_mass():mean(), case[5], 1e-8)
  end
  local on_line = ngg{alpha = 2, sigma = 0.5, base = law.normal(0, 2)}
  check.close(on_line:update(tally({0, 1, 2, 4.5}, {4, 2, 1, 1})):log_evidence(),
    -18.5520224668, 1e-9)
end)

check.test("fits to the aerobic Naegleria library", function()
  local file = csv.read(polya.data("naegleria-aerobic.csv"))
  local genes = tally.spectrum(file.times_seen, file.genes)
  check.close(dp{alpha = 1}:fit(genes).alpha, 369.15277, 1e-4)
  local fitted = py{alpha = 1, sigma = 0.5}:fit(genes)
  check.close(fitted.sigma, 0.6685045, 1e-4)
  check.close(fitted:expected_new(959), 306.31, 1e-4)
  check.within(ngg{alpha = 1, sigma = 0.5}:fit(genes):log_evidence(), -2927.263315, 1e-4)
end)

check.test("fit finds sigma = 0, and says when there is no optimum", function()
  local even = tally.spectrum{[10] = 20}
  for _, prior in ipairs { py{alpha = 1, sigma = 0.5}, ngg{alpha = 1, sigma = 0.5} } do
    check.equal(prior:fit(even).sigma, 0)
    check.close(prior:fit(even).alpha, dp{alpha = 1}:fit(even).alpha, 1e-5)
    check.fails("are distinct", prior.fit, prior, {1, 2, 3})
    check.fails("are the same", prior.fit, prior, {"a", "a"})
  end
end)

check.test("partitions' probabilities sum to 1", function()
  for _, prior in ipairs(priors()) do
    local total = 0
    each_partition(6, function(labels)
      total = total + math.exp(prior:update(labels):log_evidence())
    end)
    check.close(total, 1, 1e-11, tostring(prior))
  end
end)

check.test("a batch, one at a time and any order agree, with the product of predictives", function()
  for _, prior in ipairs(priors(law.normal(0, 1))) do
    local data, stream, log_product = prior:sample(150):totable(), prior:prior(), 0
    local batch = prior:update(data)
    for i = #data, 2, -1 do
      local j = math.random(i)
      data[i], data[j] = data[j], data[i]
    end
    for _, x in ipairs(data) do
      log_product = log_product + stream:predict():log_pdf(x)
      stream:observe(x)
    end
    check.equal(stream.k, batch.k)
    check.close(stream:log_evidence(), batch:log_evidence(), 1e-12)
    check.close(log_product, batch:log_evidence(), 1e-10)
    check.close(prior:update(tally(data)):log_evidence(), batch:log_evidence(), 1e-12)
    check.equal(prior.n, 0)
  end
end)

check.test("samples follow the probabilities of partitions, before and after data", function()
  local draws = 5000
  for _, prior in ipairs(priors()) do
    for _, past in ipairs { {}, {1, 2, 1} } do
      local model, seen = prior:update(past), {}
      for _ = 1, draws do
        local key = ("%d%d%d"):format(table.unpack(model:sample(3):totable()))
        seen[key] = (seen[key] or 0) + 1 / draws
      end
      each_partition(#past + 3, function(labels)
        local chance = math.exp(prior:update(labels):log_evidence() - model:log_evidence())
        local key = table.concat(labels, "", model.n + 1)
        check.within(seen[key] or 0, chance, 4.5 * math.sqrt(chance / draws), key)
      end, past, model.k)
    end
  end
end)

check.test("new labels never collide with those seen", function()
  for _, past in ipairs { {3, 4, 6}, {"new 1", "new 3", 4} } do
    local model = dp{alpha = 1e12}:update(past)
    check.equal(model:update(model:sample(50)).k, 53)
    check.equal(model:update(model:predict():sample(50)).k, 53)
  end
  check.equal(dp{alpha = 1e30}:update(tally.spectrum{1e12}):sample(1)[1], 1e12 + 1)
end)

check.test("the predictive law on labels", function()
  local trees = {"oak", "ash", "oak"}
  local next = py{alpha = 1, sigma = 0.5}:update(trees):predict()
  check.equal(next:pdf{"oak", "ash", "elm"}, array{0.375, 0.125, 0})
  check.equal(next.new, 0.5)
  check.within(tally(next:sample(4000)).k, 2000, 130)
  check.close(distance(next, dp{alpha = 1}:update(trees):predict()), 0.25, 1e-14)
  check.close(distance(next, dp{alpha = 1}:update{"oak", "elm", "elm"}:predict()), 0.5, 1e-14)
  check.close(distance(next, dp{alpha = 1}:predict(), {scale = 0.1}), 1, 1e-14)
  check.close(distance(next, dp{alpha = 1}:predict(), {metric = "tv", scale = 0.1}), 0.5, 1e-14)
  local many = tally.counts{6e11, 4e11}
  check.close(distance(dp{alpha = 1}:update(many):predict(), dp{alpha = 3}:update(many):predict()),
    3 / (3 + 1e12) - 1 / (1 + 1e12), 1e-9)
end)

check.test("a spectrum comes first, and its labels are 1 to k", function()
  local model = dp{alpha = 2}:update(small)
  check.fails("cannot follow the 8 observations", model.update, model, small)
  check.fails("no values", model.update, dp{alpha = 2, base = law.normal(0, 1)}, small)
  check.close(model:update{4, 9}:log_evidence(),
    dp{alpha = 2}:update(tally.counts{1, 1, 2, 5, 1}):log_evidence(), 1e-14)
end)

check.test("refused data leave the model as it was", function()
  local model = py{alpha = 1, sigma = 0.3, base = law.uniform(0, 1)}:update{0.5, 0.25, 0.5}
  local before = model:update{}
  local long = law.uniform(0, 1):sample(5000):totable()
  long[5000] = 7
  check.fails("have 7, where base", model.observe, model, {0.5, 0.75, 7})
  check.fails("have 7, where base", model.observe, model, long)
  check.fails("must be numbers", model.observe, model, {0.75, "x"})
  check.fails("dimension 2", model.observe, model, {{0.1, 0.2}})
  check.equal(model, before)
  model:observe(0.1)
  check.fails("have 7, where base", model.observe, model, {0.1, 0.75, 7})
  check.equal(model:observe(0.75), before:update{0.1, 0.75})
  check.equal(before.k, 2)
end)

check.test("only the Dirichlet process takes a base with atoms", function()
  local coin = law.empirical({0, 1}, {0.25, 0.75})
  check.close(dp{alpha = 4, base = coin}:update{1, 0, 1}:log_evidence(),
    math.log(3 / 4 * 1 / 5 * 4 / 6), 1e-13)
  check.close(dp{alpha = 4, base = coin}:update{1, 1}:discovery(), 1 / 6, 1e-13)
  local mixed = law.mixture({coin, law.uniform(2, 4)}, {0.5, 0.5})
  check.close(dp{alpha = 4, base = mixed}:update{1, 3, 1, 3}:log_evidence(),
    math.log(1.5 / 4 * 1 / 5 * 2.5 / 6 * 1 / 7), 1e-13)
  check.fails("has atoms, but must be diffuse", py, {alpha = 1, sigma = 0.5, base = coin})
  check.fails("has atoms, but must be diffuse", ngg, {alpha = 1, sigma = 0.5, base = mixed})
  check.fails("above -sigma", py, {alpha = -0.5, sigma = 0.5})
end)

check.test("bases and observations in the plane", function()
  local base = law.mvnormal({0, 0}, {{1, 0.5}, {0.5, 1}})
  local prior, points = ngg{alpha = 2, sigma = 0.5, base = base}, {{1, 2}, {0, 1}, {1, 2}}
  local model = prior:update(points)
  check.close(model:log_evidence(), ngg{alpha = 2, sigma = 0.5}:update{1, 2, 1}:log_evidence()
    + base:log_pdf{{1, 2}, {0, 1}}:sum(), 1e-13)
  local sample = model:sample(200)
  check.equal(sample.columns, 2)
  check.within(model:update(sample).k, 2 + model:expected_new(200), 4 * model:new_law(200):sd())
  check.equal(model:predict().dimension, 2)
  check.fails("points as rows", prior.update, prior, {1, 2})
  check.fails("need a base law", function() return dp{alpha = 1}:update(points) end)
end)

check.test("the latent mass as a law", function()
  local mass = py{alpha = 2, sigma = 0.5}:update(small):latent_mass()
  local exact = law.gamma(8, 2)
  for _, x in ipairs { 0.2, 3, 4, 9 } do
    check.close(mass:pdf(x), exact:pdf(x), 1e-10)
    check.within(mass:cdf(x), exact:cdf(x), 1e-12)
  end
  check.close(mass:quantile(0.9), exact:quantile(0.9), 1e-10)
  check.close(mass:sd(), exact:sd(), 1e-10)
  mass = ngg{alpha = 2, sigma = 0.5}:update(small):latent_mass()
  check.close(mass:pdf(4), (mass:cdf(4.0001) - mass:cdf(3.9999)) / 2e-4, 1e-7)
  check.within(mass:sample(4000):mean(), mass:mean(), 4 * mass:sd() / math.sqrt(4000))
  check.equal(mass:cdf(2), 0)
  check.equal(dp{alpha = 3}:latent_mass():mean(), 3)
  check.fails("no latent mass", function() return py{alpha = 0, sigma = 0.5}:latent_mass() end)
end)

check.test("the three regimes of Theorem 18", function()
  local alpha, sigma, n = 2, 0.75, 1e14
  local edge = n ^ (sigma / (1 + sigma))
  local function scaled_mass(k)
    k = math.floor(k)
    local data = tally.spectrum({1, n - k + 1}, {k - 1, 1})
    return ngg{alpha = alpha, sigma = sigma}:update(data):latent_mass():mean() / alpha
  end
  check.close(scaled_mass(3), alpha ^ (-sigma / (1 + sigma)) * edge, 1e-4)
  check.close(scaled_mass(1e11), sigma / alpha * 1e11, 1e-4)
  local gamma = scaled_mass(3 * edge) / edge
  check.close(sigma * 3 / gamma + gamma ^ (-(1 + sigma) / sigma), alpha, 1e-4)
end)

check.test("over the whole range, the evidence, the urn and the latent mass agree", function()
  for _, family in ipairs { py, ngg } do
    for _, alpha in ipairs { 1e-8, 1e-3, 1, 1e8 } do
      for _, sigma in ipairs { 0, 1e-12, 1e-8, 1e-3, 0.5, 0.999 } do
        local prior = family{alpha = alpha, sigma = sigma}
        local name = tostring(prior)
        check.within(prior:update{1}:log_evidence(), 0, 1e-9, name)
        for _, data in ipairs { {1}, {1, 1, 1}, {1, 2, 3}, {1, 2, 2, 3, 3, 3} } do
          local model = prior:update(data)
          check.within(math.log(model:discovery()),
            model:update(0):log_evidence() - model:log_evidence(), 1e-8, name)
        end
        for _, data in ipairs { {[1e12] = 1}, {1e12}, {1e6, [1e6] = 1e6} } do
          local model = prior:update(tally.spectrum(data))
          local mass = model:latent_mass():mean()
          check.close(model:discovery(), mass / (mass + model.n - model.k * sigma), 1e-5, name)
          check.equal(model:log_evidence() < 0.1, true, name)
          check.equal(#model:sample(3), 3)
        end
      end
    end
  end
end)

check.test("sigma = 0 is the Dirichlet process, and small sigma is close to it", function()
  local wanted = dp{alpha = 3}:update(small)
  for _, family in ipairs { py, ngg } do
    for _, sigma in ipairs { 0, 1e-11 } do
      local model = family{alpha = 3, sigma = sigma}:update(small)
      check.close(model:log_evidence(), wanted:log_evidence(), 1e-9)
      check.close(model:expected_new(500), wanted:expected_new(500), 1e-9)
    end
  end
end)

check.test("models, tallies and their laws are saved exactly", function()
  local path, base = check.scratch("saved"), law.mvnormal({0, 0}, {{1, 0}, {0, 1}})
  local words = ngg{alpha = 2, sigma = 0.5}:update{"z", 3, "a", "z"}
  for _, value in ipairs {
    words, words:predict(), words:latent_mass(), words:new_law(30), words:new_law(1e5),
    tally{}, tally.spectrum{1e12, 5}, py{alpha = 1, sigma = 0.2}:update(small), dp{alpha = 1},
    dp{alpha = 1, base = base}:update{{1, 2}, {0, 0}, {1, 2}},
  } do
    save(value, path)
    check.equal(restore(path), value)
  end
  save(words, path)
  local restored = restore(path)
  seed(2)
  local sample = words:sample(20)
  seed(2)
  check.equal(restored:sample(20), sample)
  check.equal(restored:log_evidence(), words:log_evidence())
end)

check.test("a few draws name the right values, also after more data", function()
  local names, counts = {}, {}
  for i = 1, 200 do names[i], counts[i] = "species " .. i, 1 end
  counts[77] = 1e12
  local model = py{alpha = 1, sigma = 0.5}:update(tally(names, counts))
  check.equal(model:sample(3)[3], "species 77")
  model:observe("species 1")
  check.equal(model:sample(1)[1], "species 77")
  model:observe(tally({"species 5"}, {9e14}))
  check.equal(model:sample(1)[1], "species 5")
  local fresh = dp{alpha = 1e15}:update(names):sample(2)
  check.equal(fresh[1] .. ", " .. fresh[2], "new 1, new 2")
end)
