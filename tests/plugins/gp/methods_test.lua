-- The three methods against reference values, the textbook formulas and each other.
local check = require "check"
local core = require "polya.core"

local X = { 0.72, 1.56, 2.05, 2.05, 2.56, 4.14, 4.74, 4.75 }
local Y = { 0.73, 1.06, 0.89, 1.0, 0.4, -0.87, -1.1, -0.88 }
local AT = { -0.5, 1.3, 2.9, 6.0 }

local function matern(nu, lengthscale)
  return kernel.matern { nu = nu, lengthscale = lengthscale or 0.8, variance = 1.5 }
end
local rbf = kernel.rbf { lengthscale = 0.8, variance = 1.5 }

-- The same function, without its state-space form.
local function dense(k)
  return k * kernel.rbf { lengthscale = 1e100 }
end

local function agree(got, want, tolerance, what)
  check.equal(#got, #want, what)
  for i = 1, #want do check.within(got[i], want[i], tolerance, what) end
end

local function same_law(a, b, tolerance)
  agree(a:mean(), b:mean(), tolerance, "mean")
  agree(a:sd(), b:sd(), tolerance, "sd")
  for i = 1, a.dimension do
    agree(a:covariance():row(i), b:covariance():row(i), tolerance, "covariance")
  end
end

local function same_posterior(a, b, at, tolerance)
  check.within(a:log_evidence(), b:log_evidence(), tolerance * a.n, "evidence")
  same_law(a:predict(at), b:predict(at), tolerance)
end

-- Unsorted, with repeats.
local function sample(n)
  seed(n)
  local x = law.uniform(0, 10):sample(n):map(function(t) return t // 0.02 * 0.02 end)
  return x, x:map(math.sin) + law.normal(0, 0.2):sample(n)
end

local function each_method(options)
  local priors = {}
  for _, own in ipairs { { kernel = rbf }, { kernel = matern(2.5) + matern(0.5, 9) },
    { kernel = rbf, inducing = array.linspace(0, 10, 12) } } do
    for name, value in pairs(options) do own[name] = value end
    table.insert(priors, gp(own))
  end
  return priors
end

check.test("reference values", function()
  for _, case in ipairs {
    { rbf, "cholesky", -5.24552045742, 1.00259864684, 0.411644199163 },
    { matern(0.5), "kalman", -6.97711522598, 0.847384106543, 0.944738024835 },
    { matern(1.5), "kalman", -6.24196986676, 0.959264633899, 0.683168080635 },
    { matern(2.5), "kalman", -5.94376243988, 0.975580565657, 0.578394584706 },
  } do
    local m = gp { kernel = case[1], noise_sd = 0.2 }:update(X, Y)
    check.equal(m.method, case[2])
    check.close(m:log_evidence(), case[3], 1e-9)
    check.close(m:latent(AT):mean()[2], case[4], 1e-8)
    check.close(m:predict(AT):sd()[3], case[5], 1e-8)
    check.close(m:predict(2.9):sd(), case[5], 1e-8)
  end
end)

check.test("the Kalman filter agrees with the Cholesky factor", function()
  local x, y = sample(600)
  local at = { 3, -1, 12, x[5], x[5], 9.5, 3.001, x:max(), x:min() }
  for _, k in ipairs { matern(0.5), matern(1.5), matern(2.5), matern(1.5) + matern(1.5, 5),
    2 * (matern(2.5, 3) + matern(1.5, 0.1)) + matern(0.5) + 4 } do
    local fast = gp { kernel = k, noise_sd = 0.2, mean = 0.3 }:update(x, y)
    local slow = gp { kernel = dense(k), noise_sd = 0.2, mean = 0.3 }:update(x, y)
    check.equal(fast.method .. slow.method, "kalmancholesky")
    same_law(fast:latent { 11, 10.5 }, slow:latent { 11, 10.5 }, 1e-10)
    same_posterior(fast, slow, at, 1e-10)
  end
end)

check.test("any split into batches gives the same posterior", function()
  local x, y = sample(400)
  for _, order in ipairs { array.linspace(1, 400, 400), x:order() } do
    local xs, ys = core.select(x, order), core.select(y, order)
    for _, prior in ipairs(each_method { noise_sd = 0.2 }) do
      local m, first = prior:prior(), 1
      while first <= 400 do
        local last = math.min(400, first + (first % 3 == 0 and math.random(0, 60) or 0))
        m:observe(xs:slice(first, last), ys:slice(first, last))
        m:predict(5) -- so that whatever is cached goes stale
        first = last + 1
      end
      same_posterior(m, prior:update(x, y), AT, 1e-10)
    end
  end
end)

check.test("the evidence is the product of the one-step predictives", function()
  for _, k in ipairs { rbf, matern(1.5) } do
    local m, sum = gp { kernel = k, noise_sd = 0.2, mean = math.cos }, 0
    for i = 1, #X do
      sum = sum + m:predict(X[i]):log_pdf(Y[i])
      m:observe(X[i], Y[i])
    end
    check.close(m:log_evidence(), sum, 1e-12)
  end
end)

check.test("inducing points give a lower bound, which is tight at the inputs", function()
  local x, y = sample(150)
  local exact, bound = gp { kernel = rbf, noise_sd = 0.2 }:update(x, y), -math.huge
  for _, count in ipairs { 4, 8, 16, 150 } do
    local m = gp { kernel = rbf, noise_sd = 0.2, inducing = gp.inducing(x, count) }:update(x, y)
    check.contains(m, "approximate")
    assert(bound < m:log_evidence() and m:log_evidence() < exact:log_evidence())
    bound = m:log_evidence()
    if count == 150 then same_posterior(m, exact, { 1, 2.5, 9 }, 1e-6) end
  end
end)

check.test("leave-one-out scores equal those of models without the row", function()
  for _, prior in ipairs(each_method { noise_sd = 0.2, mean = 0.5 }) do
    local scores = prior:update(X, Y):loo()
    for i = 1, #X do
      local x, y = { table.unpack(X) }, { table.unpack(Y) }
      table.remove(x, i)
      table.remove(y, i)
      local law = prior:update(x, y):predict(X[i])
      check.within(scores:column("mean")[i], law:mean(), 1e-10)
      check.within(scores.log_pdf[i], law:log_pdf(Y[i]), 1e-10)
    end
  end
end)

check.test("several outputs are independent processes", function()
  local other = array(Y) * 2 + array(X)
  for _, prior in ipairs(each_method { noise_sd = 0.2, mean = 0.1 }) do
    local both = prior:update(X, matrix.from_columns { Y, other })
    local a, b = prior:update(X, Y), prior:update(X, other)
    check.close(both:log_evidence(), a:log_evidence() + b:log_evidence(), 1e-12)
    local law = both:predict(AT)
    same_law(law:marginal { 1, 3, 5, 7 }, a:predict(AT), 1e-12)
    same_law(law:marginal { 2, 4, 6, 8 }, b:predict(AT), 1e-12)
    check.equal(law:covariance():get(3, 2), 0)
    check.within(both:predict(1.3):mean()[2], b:predict(1.3):mean(), 1e-12)
    check.equal(both:draw(AT).columns, 2)
    check.within(both:loo().log_pdf[4], b:loo().log_pdf[2], 1e-10)
  end
end)

check.test("a row with less noise counts as several", function()
  for _, prior in ipairs(each_method { noise_sd = 0.2 }) do
    local own = prior:update(1, 0.5):observe({ 2, 3 }, { 1, 2 },
      { noise_sd = { 0.1, 0.2 } }):observe(4, 0)
    local repeated = prior:update({ 1, 2, 2, 2, 2, 3, 4 }, { 0.5, 1, 1, 1, 1, 2, 0 })
    same_law(own:predict(AT), repeated:predict(AT), 1e-12)
  end
end)

check.test("a mean function shifts the data", function()
  for i, prior in ipairs(each_method { noise_sd = 0.2, mean = math.exp }) do
    local plain = each_method({ noise_sd = 0.2 })[i]
    local a, b = prior:update(X, Y), plain:update(X, array(Y) - array(X):map(math.exp))
    check.close(a:log_evidence(), b:log_evidence(), 1e-12)
    agree(a:latent(AT):mean(), b:latent(AT):mean() + array(AT):map(math.exp), 1e-10)
  end
end)

check.test("joint samples and draws have the joint law", function()
  local at, draws = { 2.9, 6, 2.3, 2.3001, -1 }, 2000
  for _, prior in ipairs(each_method { noise_sd = 0.3, mean = 1 }) do
    for _, m in ipairs { prior, prior:update(X, Y) } do
      for verb, law in pairs { sample = m:predict(at), draw = m:latent(at) } do
        seed(3)
        local surprise = 0
        for _ = 1, draws do
          surprise = surprise + law:log_pdf(law:mean()) - law:log_pdf(m[verb](m, at))
        end
        -- Half a chi-squared variable with a degree of freedom for each input.
        check.within(surprise / draws, #at / 2, 4.5 * math.sqrt(#at / 2 / draws), verb)
      end
    end
  end
end)

check.test("a restored model continues bit for bit", function()
  local x, y = sample(90)
  for _, prior in ipairs(each_method { noise_sd = 0.2, mean = 0.1 }) do
    local m = prior:update(x:slice(1, 50), y:slice(1, 50)):observe(x[51], y[51], { noise_sd = 0.5 })
    local path = check.scratch("model.polya")
    save({ m, prior }, path)
    local copy, empty = table.unpack(restore(path))
    assert(copy == m and empty == prior)
    for _, model in ipairs { m, copy } do
      model:observe(x:slice(52, 90), y:slice(52, 90)):observe(11, 1)
    end
    check.equal(copy:log_evidence(), m:log_evidence())
    same_law(copy:predict(AT), m:predict(AT), 0)
  end
end)

check.test("distances between processes", function()
  local a = gp { kernel = rbf, noise_sd = 0.2 }:update(X, Y)
  local b = gp { kernel = matern(2.5), noise_sd = 0.2 }:update(X, Y)
  check.close(distance(a, b, { at = AT }), 0.121322855373, 1e-7)
  check.close(distance(a, b, { at = AT, scale = 2 }), 0.121322855373 / 2, 1e-7)
  check.equal(distance(a, b), distance(a, b, { at = X }))
  local p, q = a:latent(2.9), b:latent(2.9)
  local gap, squares = p:mean() - q:mean(), p:sd() ^ 2 + q:sd() ^ 2
  local kl = math.log(q:sd() / p:sd()) + (p:sd() ^ 2 + gap ^ 2) / (2 * q:sd() ^ 2) - 0.5
  local affinity = math.sqrt(2 * p:sd() * q:sd() / squares) * math.exp(-gap ^ 2 / (4 * squares))
  check.close(distance(a, b, { at = 2.9, metric = "kl" }), kl, 1e-10)
  check.close(distance(a, b, { at = 2.9, metric = "hellinger" }), math.sqrt(1 - affinity), 1e-10)
  check.fails("at = ", distance, a:prior(), b:prior())
  check.fails("limit", distance, a, b, { at = array.linspace(0, 1, 20000) })
end)

check.test("an unsorted stream agrees with the Cholesky factor at every stage", function()
  local x, y = sample(460)
  for _, k in ipairs { matern(0.5), matern(1.5), matern(2.5), matern(2.5) + matern(1.5, 9) + 2 } do
    local function prior(of) return gp { kernel = of, noise_sd = 0.2, mean = { 0, 1 } } end
    local stream, exact = prior(k), prior(dense(k))
    for i = 1, #x do
      local row, options = { { y[i], 1 - 2 * y[i] } }, i % 7 == 0 and { noise_sd = 0.5 } or nil
      stream:observe(x[i], row, options)
      exact:observe(x[i], row, options)
      if i % 20 == 0 then
        for _, at in ipairs { -1, x[1], 3.333, 11 } do
          same_law(stream:latent(at), exact:latent(at), 1e-9)
        end
      end
      if i % 110 == 0 then same_posterior(stream, exact, AT, 1e-9) end
    end
    local more = { { 0, 0 }, { 1, 1 }, { 2, 2 }, { 3, 3 } }
    same_posterior(stream:update(5, { more[2] }), exact:update(5, { more[2] }), AT, 1e-9)
    same_posterior(stream:update({ 11, 12, 13, 14 }, more), exact:update({ 11, 12, 13, 14 }, more),
      AT, 1e-9)
    agree(stream:loo().log_pdf, exact:loo().log_pdf, 1e-7)
  end
end)

check.test("a row without noise may follow an unsorted stream", function()
  local x, y = sample(300)
  local stream = gp { kernel = matern(1.5), noise_sd = 0.2 }
  for i = 1, #x do stream:observe(x[i], y[i]) end
  stream:observe(4.321, 7, { noise_sd = 0 })
  check.within(stream:latent(4.321):mean(), 7, 1e-8)
end)

check.test("w2 thins a long list of inputs, and stays close to its value on them all", function()
  local x = array.linspace(0, 10, 20000)
  local function posterior(level)
    return gp { kernel = matern(2.5), noise_sd = 50, mean = level }:update(x, x)
  end
  local a, b = posterior(0), posterior(3)
  local gap = a:latent(x):mean() - b:latent(x):mean()
  check.close(distance(a, b), math.sqrt((gap * gap):mean()), 2e-3)
end)

check.test("distances at many points match the closed forms of Markov processes", function()
  local n, options = 150, { at = array.linspace(1, 150, 150), metric = "kl" }
  local function markov(reach) return kernel.matern { nu = 0.5, lengthscale = reach } end
  local a, b = gp { kernel = markov(2) }, gp { kernel = markov(3), mean = 0.5 }
  local p, q = math.exp(-1 / 2), math.exp(-1 / 3)
  local ratio = (1 - p ^ 2) / (1 - q ^ 2)
  local step = ratio - 1 - math.log(ratio) + ((p - q) ^ 2 + (0.5 * (1 - q)) ^ 2) / (1 - q ^ 2)
  check.close(distance(a, b, options), (0.5 ^ 2 + (n - 1) * step) / 2, 1e-11)
  options.metric = "w2"
  check.close(distance(a, gp { kernel = 9 * markov(2) }, options), 2, 1e-11)
  -- A constant has one axis, along which the other's variance is the mean of its covariances.
  local total = n
  for lag = 1, n - 1 do total = total + 2 * (n - lag) * p ^ lag end
  local flat = gp { kernel = kernel.constant {} }
  check.close(distance(a, flat, options), math.sqrt(2 - 2 * math.sqrt(total) / n), 1e-11)
  check.close(distance(flat, a, options), distance(a, flat, options), 1e-13)
end)

check.test("a kl that rounding makes infinite is refused", function()
  local options = { metric = "kl", at = array.linspace(0, 5, 60) }
  local ok, problem = pcall(distance, gp { kernel = rbf }, gp { kernel = matern(0.5) }, options)
  check.equal(ok, false)
  check.contains(problem, "w2")
end)

check.test("the variance just before precise data is not lost in rounding", function()
  local x, k = array.linspace(0, 10, 200), matern(2.5, 1000)
  local function sd(of)
    return gp { kernel = of, noise_sd = 1e-4 }:update(x, x * 0):latent(-1):sd()
  end
  check.close(sd(k) / sd(dense(k)), 1, 1e-4)
end)
