-- Laws and measures in R^d, against closed forms.
local check = require "check"

local function check_all(got, want, tolerance)
  check.equal(#got, #want)
  for i, value in ipairs(want) do
    check.within(got[i], value, tolerance, "item " .. i)
  end
end

-- A Markov chain with correlation 0.6 from step to step; coordinate i has mean i and sd i.
local function chain(dimension)
  local mean, covariance = {}, {}
  for i = 1, dimension do
    mean[i], covariance[i] = i, {}
    for j = 1, dimension do
      covariance[i][j] = i * j * 0.6 ^ math.abs(i - j)
    end
  end
  return law.mvnormal(mean, covariance)
end

check.test("the density of a chain is the product of its steps", function()
  for _, dimension in ipairs { 2, 20, 300 } do
    local joint = chain(dimension)
    local points = joint:sample(10)
    local x = points:row(10)
    local want = law.normal(1, 1):log_pdf(x[1])
    for i = 2, dimension do
      want = want + law.normal(i + 0.6 * i * (x[i - 1] / (i - 1) - 1), 0.8 * i):log_pdf(x[i])
    end
    check.close(joint:log_pdf(x), want, 1e-12)
    check.close(joint:log_pdf(points)[10], want, 1e-12)
  end
end)

check.test("draws have the mean and the covariance", function()
  for _, dimension in ipairs { 4, 20 } do
    local count, products = 20000, 0
    local draws = chain(dimension):sample(count)
    local drawn = law.empirical(draws)
    for i = 1, dimension do
      check.close(drawn:mean()[i], i, 0.03)
      check.close(drawn:sd()[i], i, 0.025)
    end
    for i = 1, count do
      products = products + (draws:get(i, 2) - 2) * (draws:get(i, 4) - 4)
    end
    check.within(products / count / 8, 0.36, 0.03)
  end
end)

check.test("conditioning a chain on both neighbours gives its bridge", function()
  local given = chain(4):condition({ 3, 1 }, { 6, 3 })
  check_all(given:mean(), { 2 + 2 * 0.6 * 3 / 1.36, 4 + 4 * 0.6 }, 1e-13)
  check_all(given:sd(), { 2 * math.sqrt(0.64 / 1.36), 3.2 }, 1e-13)
  check.within(given:covariance():get(1, 2), 0, 1e-13)
  check.close(given:marginal(2):cdf(9.6), law.normal(0, 1):cdf(1), 1e-13)
  check_all(chain(4):marginal({ 4, 1 }):covariance():row(1), { 16, 4 * 0.6 ^ 3 }, 1e-13)
end)

check.test("a singular law lives on its subspace", function()
  local line = law.mvnormal({ 0, 1, 5 }, { { 1, 2, 0 }, { 2, 4, 0 }, { 0, 0, 0 } })
  local x = line:sample()
  check_all(x, { x[1], 1 + 2 * x[1], 5 }, 1e-14)
  check.close(line:pdf { 1, 3, 5 }, law.normal(0, 1):pdf(1) / math.sqrt(5), 1e-14)
  check.equal(line:pdf { 1, 3.001, 5 }, 0)
  local fixed = line:condition(1, 2)
  check_all(fixed:mean(), { 5, 5 }, 1e-14)
  assert(fixed.discrete)
  check_all(line:condition({ 1, 2 }, { 1, 3 }):mean(), { 5 }, 0)
  check.fails("impossible", line.condition, line, { 1, 2 }, { 1, 4 })
end)

check.test("coordinates in very different units are not taken for singular", function()
  local joint = law.mvnormal({ 0, 0 }, { { 1e20, 0.6 }, { 0.6, 1e-20 } })
  check.close(joint:condition(1, 0):sd()[1], 0.8e-10, 1e-14)
  check.close(joint:pdf { 0, 0 }, 1 / (2 * math.pi * 0.8), 1e-14)
end)

check.test("bad covariances and indices name their cause", function()
  local joint, tangled = chain(3), { { 1, 0.9, -0.9 }, { 0.9, 1, 0.9 }, { -0.9, 0.9, 1 } }
  check.fails("must be 2 by 2", law.mvnormal, { 0, 0 }, { { 1 } })
  check.fails("symmetric", law.mvnormal, { 0, 0 }, { { 1, 0.5 }, { 0, 1 } })
  check.fails("correlation of 2", law.mvnormal, { 0, 0 }, { { 1, 2 }, { 2, 1 } })
  check.fails("negative variance", law.mvnormal, { 0, 0, 0 }, tangled)
  check.fails("from 1 to 3", joint.condition, joint, 4, 0)
  check.fails("twice", joint.condition, joint, { 1, 1 }, { 0, 0 })
  check.fails("must leave one", joint.condition, joint, { 1, 2, 3 }, { 0, 0, 0 })
  check.fails("2 coordinates, but the law has 3", joint.pdf, joint, { 1, 2 })
  check.fails("needs a law on the line", joint.cdf, joint, 0)
end)

check.test("empirical laws join equal rows, and mix with diffuse ones", function()
  local points = law.empirical({ { 1, 2 }, { 1, 0 }, { 0, 4 }, { 1, 2 } })
  check.equal(points.dimension, 2)
  check_all(points:weights(), { 0.25, 0.25, 0.5 }, 0)
  check_all(points:pdf { { 1, 2 }, { 1, 1 }, { -1, 0 } }, { 0.5, 0, 0 }, 1e-15)
  local mixed = law.mixture({ points, chain(2) }, { 1, 3 })
  check_all(mixed:mean(), { 0.9375, 2 }, 1e-15)
  check.close(mixed:pdf { 1, 2 }, 0.125, 1e-15)
  check.close(mixed:pdf { 1, 1 }, 0.75 * chain(2):pdf { 1, 1 }, 1e-15)
  assert(mixed:diffuse() == chain(2))
end)

check.test("a measure keeps its atoms, and may have any mass", function()
  local m = measure({ 3, 1, 3 }, { 2, 0.5, 0 })
  check_all(m:atoms(), { 3, 1, 3 }, 0)
  check_all(m:weights(), { 2, 0.5, 0 }, 0)
  check.equal(m:mass(), 2.5)
  check.close(m:normalized():mean(), 2.6, 1e-15)
  check.equal(tostring(measure { { 0, 0 }, { 1, 2 } }), "measure(2 atoms in R^2, mass = 2)")
  check.equal(#measure({}, {}), 0)
  check.fails("mass 0", m.normalized, measure({}, {}))
  check.fails("weights[1]", measure, { 1 }, { -1 })
  check.fails("number of atoms, 2", measure, { 1, 2 }, { 1 })
end)
