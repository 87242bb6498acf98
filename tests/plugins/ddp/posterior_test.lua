-- The posterior of the dependent Dirichlet process, against closed forms and enumeration.
local check = require "check"

local X = { 0.72, 1.56, 2.05, 2.05, 2.56, 4.14, 4.74, 4.75 }
local Y = { 0.73, 2.56, 0.89, 2.5, 0.4, 0.63, -1.1, 0.62 }
local NORMAL, STANDARD = law.normal(0.5, 1.2), law.normal(0, 1)

local function prior(changes)
  local params = { alpha = 1, base = NORMAL, atoms = kernel.rbf { lengthscale = 0.8 },
    noise_sd = 0.2 }
  for name, value in pairs(changes or {}) do params[name] = value end
  return ddp(params)
end

local function agrees(model, want, what)
  assert(model:evidence_error() < 0.15, what)
  check.within(model:log_evidence(), want, 5 * model:evidence_error() + 1e-9, what)
end

-- Sums over partitions, with a Gaussian process for each block.
local function enumerate(x, y, alpha, process)
  local blocks = {}
  local function visit(row, chance)
    if row > #x then
      for _, rows in ipairs(blocks) do
        chance = chance * math.exp(process:update(array(x):select(rows), array(y):select(rows))
          :log_evidence())
      end
      return chance
    end
    local sum = 0
    for k = 1, #blocks + 1 do
      blocks[k] = blocks[k] or {}
      local share = (#blocks[k] > 0 and #blocks[k] or alpha) / (alpha + row - 1)
      table.insert(blocks[k], row)
      sum = sum + visit(row + 1, chance * share)
      table.remove(blocks[k])
    end
    blocks[#blocks] = nil
    return sum
  end
  return math.log(visit(1, 1))
end

local function two_curves(n)
  local x, y = array.linspace(0, 4, n), {}
  for i = 1,
    n do y[i] = (i % 2 == 0 and math.sin(x[i]) or 2 - x[i] / 2) + 0.2 * math.sin(37 * i) end
  return x, array(y)
end

check.test("reference values, in one batch or row by row", function()
  local m, stream = prior():update(X, Y), prior()
  for i = #X, 1, -1 do stream:observe(X[i], Y[i]) end
  for _, each in ipairs { m, stream } do
    check.within(each:log_evidence(), -13.390705, 1e-6)
    check.close(each:predict(2.9):pdf(0.4), 0.43681739, 1e-7)
    check.equal(each:diagnostics().exact, true)
    check.equal(each:diagnostics().particles, 4140)
  end
end)

check.test("small cases match enumeration", function()
  local x, y = { 0, 0.3, 0.3, 1, 0.3 }, { 0.2, 0.5, -1, 0.8, 0.4 }
  local process = gp { kernel = kernel.matern { variance = 1.44 }, mean = 0.5, noise_sd = 0.2 }
  check.within(prior { alpha = 0.7, atoms = kernel.matern { variance = 9 } }:update(x, y)
    :log_evidence(),
    enumerate(x, y, 0.7, process), 1e-8)
end)

check.test("particles, sticks and latent atoms all reach the exact posterior", function()
  seed(1)
  local x, y = two_curves(9)
  local exact = prior { particles = 21147 }:update(x, y)
  check.equal(exact:diagnostics().exact, true)
  for name, changes in pairs {
    urn = { particles = 2000 },
    sticks = { alpha = function() return 1 end, particles = 2000 },
    latent = { base = law.mixture({ NORMAL, NORMAL }, { 1, 1 }), particles = 500 },
  } do
    seed(1)
    local m = prior(changes):update(x, y)
    check.equal(m:diagnostics().exact, false)
    agrees(m, exact:log_evidence(), name)
    check.within(m:predict(1.3):cdf(1), exact:predict(1.3):cdf(1), 0.03, name)
    check.within(m:diagnostics().clusters, exact:diagnostics().clusters, 0.25, name)
  end
end)

check.test("with one input it is the Dirichlet process", function()
  local y, x, base = { 1.5, 0.3, 1.5, 2, 1.5, 0.3 }, array.fill(7, 6), law.gamma(2, 1)
  local want = dp { alpha = 2, base = base }:update(y)
  local m = ddp { alpha = 2, base = base, atoms = kernel.rbf {} }:update(x, y)
  check.within(m:log_evidence(), want:log_evidence(), 1e-10)
  for _, at in ipairs { 0.2, 0.4, 1.6, 3 } do
    check.within(m:predict(7):cdf(at), want:predict():cdf(at), 1e-10)
  end
  for _, weights in ipairs { "independent", kernel.rbf {} } do
    seed(2)
    local general, ratios,
      errors = ddp { alpha = 2, base = base, atoms = "shared", weights = weights }, {}, {}
    for run = 1, 60 do
      m = general:update(x, y)
      ratios[run], errors[run] = math.exp(m:log_evidence() - want:log_evidence()),
        m:evidence_error()
    end
    check.within(array(ratios):mean(), 1, 0.03)
    check.close(array(errors):mean(), array(ratios):sd(), 0.35, "the error that it reports")
    check.within(m:predict(7):cdf(1.6), want:predict():cdf(1.6), 0.03)
  end
end)

check.test("counts at one input are Dirichlet-multinomial", function()
  seed(3)
  local y, base, seen, want = { 2, 0, 2, 5, 2, 2, 0, 3, 2, 5, 2, 2 }, law.poisson(2.5), {}, 0
  for i, count in ipairs(y) do
    want = want + math.log((3 * base:pdf(count) + (seen[count] or 0)) / (3 + i - 1))
    seen[count] = (seen[count] or 0) + 1
  end
  local m = ddp { alpha = 3, base = base, atoms = "independent" }:update(array.fill(0, #y), y)
  agrees(m, want)
  check.close(m:predict(0):pdf(2), (3 * base:pdf(2) + 7) / 15, 1e-9)
  check.close(m:predict(1):pdf(2), base:pdf(2), 1e-9)
end)

check.test("single atoms: the chance that two inputs share one", function()
  -- With alpha = 1 a stick is Φ(score), so E[V V'] is an orthant probability.
  local function log_tie(correlation)
    local both = 0.25 + math.asin(correlation / 2) / (2 * math.pi)
    return math.log(both / (1 - both))
  end
  for weights,
    correlation in pairs { independent = 0, [0.8] = 0.8, [kernel.rbf {}] = math.exp(-0.5) } do
    seed(4)
    local m = ddp { alpha = 1, base = STANDARD, atoms = "shared", weights = weights,
      particles = 8000 }
    agrees(m:update({ 0, 1 }, { 0.3, 0.3 }), STANDARD:log_pdf(0.3) + log_tie(correlation))
    check.within(math.log(m:update(0, 0.3):predict(1):weights()[1]), log_tie(correlation), 0.03)
  end
end)

check.test("the evidence is the product of the predictives, for any base", function()
  local x, y = { 0, 0.5, 0.5, 1.2, 0.5 }, { 1, 1.4, 3, 0.2, 1.4 }
  local base = function(t) return law.lognormal(t / 2, 1) end
  local m, sum = ddp { alpha = 1.5, base = base, atoms = kernel.matern {} }, 0
  for i = 1, #x do
    local next_law, mass = m:predict(x[i]), 0
    for j, atom in ipairs(next_law:atoms()) do
      if math.abs(atom - y[i]) < 1e-12 then mass = mass + next_law:weights()[j] end
    end
    sum = sum + (mass > 0 and math.log(mass) or next_law:log_pdf(y[i]))
    m:observe(x[i], y[i])
  end
  check.within(m:log_evidence(), sum, 1e-8)
end)

check.test("noise on a skewed base is a convolution", function()
  seed(5)
  local m = ddp { alpha = 1, base = law.exponential(1), atoms = "shared", noise_sd = 0.5,
    particles = 4000 }
  for _, y in ipairs { -0.5, 0.4, 3 } do
    local density = math.exp(0.125 - y) * STANDARD:cdf(2 * y - 0.5)
    check.close(m:predict(0):pdf(y), density, 1e-3)
    agrees(m:update(0, y), math.log(density))
  end
end)

check.test("vector responses", function()
  local base = law.mvnormal({ 1, -1 }, { { 2, 0.8 }, { 0.8, 1 } })
  local m = ddp { alpha = 1, base = base, atoms = 0.6, noise_sd = 0.5 }
  local function joint(r)
    return law.mvnormal({ 1, -1, 1, -1 },
      { { 2.25, 0.8, 2 * r, 0.8 * r }, { 0.8, 1.25, 0.8 * r, r },
      { 2 * r, 0.8 * r, 2.25, 0.8 }, { 0.8 * r, r, 0.8, 1.25 } }):pdf { { 0.5, 0, 2, -1.5 } }[1]
  end
  local both = m:update({ "a", "b" }, { { 0.5, 0 }, { 2, -1.5 } })
  check.within(both:log_evidence(), math.log((joint(0.6) + joint(0)) / 2), 1e-9)
  local first = m:update("a", { { 0.5, 0 } })
  check.within(first:predict("b"):log_pdf { { 2, -1.5 } }[1],
    both:log_evidence() - first:log_evidence(), 1e-9)
  check.equal(both:sample { "a", "c" }.columns, 2)
end)

check.test("sorted data give the same evidence, as a batch or as a stream", function()
  seed(6)
  local x, y = two_curves(40)
  local batch, stream = prior { particles = 256 }:update(x, y), prior { particles = 256 }
  for i = 1, #x, 4 do stream:observe(x:slice(i, i + 3), y:slice(i, i + 3)) end
  check.within(stream:log_evidence(), batch:log_evidence(), 0.7)
end)

check.test("a restored model goes on bit for bit", function()
  local x, y = two_curves(16)
  for _, changes in ipairs { {}, { weights = kernel.rbf {}, base = law.student(4) } } do
    changes.particles = 16
    local m, path = prior(changes):update(x:slice(1, 11), y:slice(1, 11)),
      check.scratch("ddp.polya")
    save(m, path)
    local copy = restore(path)
    for _, each in ipairs { m, copy } do each:observe(x:slice(12, 16), y:slice(12, 16)) end
    assert(m == copy)
    check.equal(copy:predict(1):cdf(0.3), m:predict(1):cdf(0.3))
  end
end)

check.test("results do not depend on the number of threads", function()
  local script = "seed(1) local x = array.linspace(0, 4, 30) print(('%a'):format(ddp{alpha = 1, "
    .. "base = law.normal(0, 1), atoms = kernel.rbf{}, weights = 0.5, "
    .. "noise_sd = 0.3, particles = 64}"
    .. ":update(x, (7 * x):map(math.sin)):log_evidence()))"
  local function run(threads)
    return (check.shell(("%s --threads %d -e %s")
      :format(check.program, threads, check.quote(script))))
  end
  check.contains(run(1), "0x")
  check.equal(run(3), run(1))
end)

check.test("fit finds the scales from raw units", function()
  seed(7)
  local x, y = two_curves(30)
  local m = ddp { alpha = 1, base = law.normal(700, 1000), atoms = kernel.rbf {}, particles = 128 }
    :fit(100 * x, 1000 * y)
  assert(m.noise_sd > 70 and m.noise_sd < 300 and m.atoms.lengthscale > 80, tostring(m))
  check.equal(m.atoms.variance, 1)
end)

check.test("bad input is refused, and nothing is lost", function()
  local m = prior():update(X[1], Y[1])
  check.fails("dimension 2, but those seen had 1", m.observe, m, { { 1, 2 } }, 1)
  check.fails("y has dimension 2, but base has 1", m.observe, m, 1, { { 1, 2 } })
  check.fails("distinct inputs", m.observe, m, array.linspace(0, 1, 4000), array.fill(0, 4000))
  assert(m.n == 1)
  check.fails("a kernel needs numbers", m.update, prior(), { "a" }, 1)
  check.fails("y[2] is -1", m.update, prior { base = law.gamma(2, 1), noise_sd = 0 }, { 1, 2 },
    { 1, -1 })
  check.fails("y[1] is 0.5", m.update, prior { base = law.poisson(2), noise_sd = 0 }, 1, 0.5)
  check.fails("at x = 2, alpha must be", m.update, prior { alpha = function(x) return 2 - x end },
    { 1, 2 }, { 1, 1 })
  check.fails("limit is 100", prior, { alpha = 1000, weights = "independent" })
end)

check.test("a kernel of low rank gives the same posterior through its features", function()
  seed(8)
  local x, y = two_curves(80)
  local smooth = kernel.rbf { lengthscale = 3 }
  local alone = prior { alpha = 1e-8, atoms = smooth, noise_sd = 2, particles = 16 }:update(x, y)
  local process = gp { kernel = 1.44 * smooth, mean = 0.5, noise_sd = 2 }:update(x, y)
  check.within(alone:log_evidence(), process:log_evidence(), 1e-5)
  local low = prior { atoms = smooth, particles = 128 }:update(x, y)
  local full = prior { atoms = smooth + kernel.matern { nu = 0.5, variance = 1e-7 },
    particles = 128 }:update(x, y)
  check.within(low:log_evidence(), full:log_evidence(), 1)
  check.within(low:predict(1):cdf(1.2), full:predict(1):cdf(1.2), 0.02)
end)
