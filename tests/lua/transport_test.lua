-- Distances between laws, measures and lists of measures.
local check = require "check"
local normal = law.normal

local function by(metric, a, b, scale)
  return distance(a, b, { metric = metric, scale = scale })
end

-- The stated error must cover the true one, and be small itself.
local function covers(metric, a, b, want, relative)
  local got = distance.detail(a, b, { metric = metric })
  local what = ("%s from %s to %s"):format(metric, a, b)
  check.within(got.value, want, got.error + 4e-16 * want, what)
  check.within(got.error, 0, (relative or 1e-8) * want, what .. ", error")
  check.equal(got.kind, "exact")
end

local function random_points(count, dimension)
  local points = {}
  for i = 1, count do
    local point = {}
    for k = 1, dimension do point[k] = math.random(0, 400) / 100 end
    points[i] = dimension == 1 and point[1] or point
  end
  return points
end

local function random_weights(count)
  local weights = {}
  for i = 1, count do weights[i] = math.random() end
  return weights
end

local function random_law(count, dimension)
  return law.empirical(random_points(count, dimension), random_weights(count))
end

local function in_plane(xs)
  local points = {}
  for i, x in ipairs(xs) do points[i] = { 0.6 * x, 0.8 * x } end
  return points
end

check.test("values from linear programs", function()
  local x, y = { 0.69, 1.64, 0.66, -2.61, 1.81, 0.89 }, { -0.61, 2.74, 2.09, 1.88, 1.09 }
  check.close(distance(measure(x, { 1.75, 1.25, 1.75, 0.75, 1, 1.75 }),
    measure(y, { 0.25, 0.75, 0.25, 1, 2 })), 5.775, 1e-12)
  check.close(distance(law.empirical(x), y), 0.874666666667, 1e-11)
  check.close(by("bl", x, y, 3), 0.336444444444, 1e-11)
  check.close(by("w1", x, y), 1.00933333333, 1e-11)
  check.close(distance(normal(1, 1), normal(2, 1)), 0.66302047, 1e-8)
  check.close(distance(normal(0, 1), normal(0, 5)), 1.2168792, 1e-7)

  local p = { { 0.5, 1.2, 0.5 }, { -2, 1.4, 0.7 }, { -0.8, 0.9, 0.5 }, { 0.4, 0, 0.8 },
    { -1.1, -0.2, -0.7 }, { 0.9, 0.1, -0.4 } }
  local q = { { -0.3, 0.2, 0.5 }, { 0.2, 1.8, 1.5 }, { -2.2, -1.4, 0.3 }, { 0.1, 0.7, 0.7 } }
  check.close(distance(p, q), 1.36988465308, 1e-11)
  check.close(by("w2", p, q), 1.607015868, 1e-9)

  check.close(distance(
    { measure({ 4.2, -2.2 }, { 1.5, 2 }), measure({ 4.1, 1.3 }, { 1.5, 0.5 }),
      measure({ -1, -3.3 }, { 1, 0.5 }) },
    { measure({ 0.2, -2.5 }, { 1, 1.5 }), measure({ -0.1, -1.9 }, { 1.5, 1.5 }),
      measure({ 0.2, 0.1 }, { 0.5, 0.5 }) }), 3.03333333333, 1e-11)
end)

-- On points a quarter apart, some best f takes only values that are multiples of a quarter.
check.test("BL against enumeration of test functions", function()
  seed(1)
  for _ = 1, 30 do
    local xs, a, b = {}, random_weights(5), random_weights(5)
    for i = 1, 5 do xs[i] = (xs[i - 1] or 0) + math.random(0, 9) / 4 end
    local function best(i, previous)
      if i > 5 then return 0 end
      local most = -math.huge
      for f = -1, 1, 0.25 do
        if i == 1 or math.abs(f - previous) <= xs[i] - xs[i - 1] then
          most = math.max(most, f * (a[i] - b[i]) + best(i + 1, f))
        end
      end
      return most
    end
    local want = best(1)
    check.close(distance(measure(xs, a), measure(xs, b)), want, 1e-13)
    check.close(distance(measure(in_plane(xs), a), measure(in_plane(xs), b)), want, 1e-12)
  end
end)

check.test("the simplex agrees with the methods for the line", function()
  seed(2)
  for _, sizes in ipairs { { 5, 960 }, { 300, 300 }, { 450, 101 } } do
    local x, y = normal(0, 1):sample(sizes[1]), normal(0.5, 2):sample(sizes[2])
    for _, metric in ipairs { "bl", "w1", "w2" } do
      check.close(by(metric, in_plane(x), in_plane(y), 0.5), by(metric, x, y, 0.5), 1e-10, metric)
    end
  end
end)

check.test("points of any size, and a far point that both sides share", function()
  seed(6)
  local x, y = normal(0, 1):sample(120), normal(0, 1):sample(120)
  check.close(by("bl", in_plane(x), in_plane(y), 1e14), by("w1", x, y, 1e14), 1e-10)
  for _, metric in ipairs { "w1", "w2" } do
    for _, size in ipairs { 1e-200, 1e200 } do
      check.close(by(metric, in_plane(x * size), in_plane(y * size)) / size,
        by(metric, x, y), 1e-10)
    end
  end
  x[1], y[1] = 1e9, 1e9 + 1
  check.close(by("w2", in_plane(x), in_plane(y)), by("w2", x, y), 1e-7)
end)

-- Weights that alternate in sign make the partial sums leap, which the quick sweep gives up on.
check.test("BL of many atoms whose partial sums leap about", function()
  seed(3)
  local xs, plus, minus, sum = normal(0, 1):sample(1200):sorted(), {}, {}, 0
  for i = 1, #xs do
    local step = math.random() - 0.5 - sum
    sum, plus[i], minus[i] = sum + step, math.max(step, 0), math.max(-step, 0)
  end
  check.close(by("bl", measure(xs, plus), measure(xs, minus), 2),
    by("bl", measure(in_plane(xs), plus), measure(in_plane(xs), minus), 2), 1e-10)
end)

check.test("metric axioms", function()
  seed(4)
  for trial = 1, 24 do
    local dimension, laws = 1 + trial % 3, {}
    for i = 1, 3 do
      laws[i] = random_law(math.random(12), dimension)
      if dimension == 1 then
        laws[i] = law.mixture({ laws[i], normal(math.random(), 0.2 + math.random()),
          law.gamma(0.5 + 2 * math.random(), 1) }, random_weights(3))
      end
    end
    local a, b, c = table.unpack(laws)
    for _, metric in ipairs { "bl", "w1", "w2", "tv", "hellinger" } do
      local ab = by(metric, a, b)
      check.equal(by(metric, a, a), 0, metric)
      check.close(by(metric, b, a), ab, 1e-9, metric)
      assert(ab > 0 and ab <= by(metric, a, c) + by(metric, c, b) + 1e-9, metric)
    end
    assert(by("bl", a, b) <= math.min(by("w1", a, b), 2 * by("tv", a, b)) + 1e-9)
    assert(by("w1", a, b) <= by("w2", a, b) + 1e-9)
  end
end)

check.test("narrow, wide, heavy and singular laws", function()
  local tv_of_shift = 2 * normal(0, 1):cdf(0.5) - 1
  covers("bl", normal(0, 1e-6), normal(1e-6, 1e-6), 1e-6)
  covers("bl", normal(0, 1e9), normal(1e9, 1e9), 2 * tv_of_shift)
  covers("bl", { 0 }, law.cauchy(0, 1), (math.log(5) + 4 * math.atan(0.5)) / math.pi)
  covers("bl", law.beta(0.5, 0.5), law.uniform(0, 1), 1 / math.pi - 0.25)
  covers("w1", law.beta(0.5, 0.5), law.uniform(0, 1), 1 / math.pi - 0.25)
  covers("w1", normal(0, 1), normal(0, 5), 4 * math.sqrt(2 / math.pi))
  covers("w1", normal(0, 1), normal(1e-7, 1), 1e-7, 1e-5)
  covers("w1", law.gamma(0.05, 1), law.gamma(0.1, 1), 0.05)
  covers("w1", law.student(1.2), law.student(1.2, 3, 1), 3, 1e-7)
  covers("w1", law.poisson(3), law.poisson(40), 37)
  covers("w1", law.lognormal(0, 3), { 0 }, math.exp(4.5))
  covers("w2", law.student(2.2), { 1 }, math.sqrt(12))
  covers("w2", law.exponential(1), law.exponential(0.25), 3 * math.sqrt(2))
  covers("w2", law.uniform(0, 1), { 0.125, 0.375, 0.625, 0.875 }, 0.25 / math.sqrt(12))
  covers("w2", law.mixture({ law.uniform(0, 1), law.empirical { 5 } }, { 1, 3 }), { 0 },
    math.sqrt(1 / 12 + 75 / 4))
  covers("w2", law.mixture({ law.uniform(0, 1), law.uniform(9, 10) }, { 1, 1 }), law.uniform(0, 2),
    math.sqrt(32))
  covers("w1", law.gamma(1e-4, 1), law.gamma(2e-4, 1), 1e-4)
  covers("w2", law.gamma(1e-4, 1), { 0 }, math.sqrt(1e-4 + 1e-8))
  covers("w2", law.lognormal(0, 10), { 0 }, math.exp(100))
  covers("kl", law.lognormal(0, 10), law.lognormal(1, 10), 0.005)
  check.within(distance(law.student(0.1), law.cauchy(0, 1)), 1, 1)
  check.within(distance(normal(1, 1e-20), { 1 }), 0, 1e-15)
  covers("tv", law.beta(1, 0.01), law.uniform(0, 1), 0.99 * 0.01 ^ (1 / 99))
  covers("hellinger", law.beta(0.01, 1), law.uniform(0, 1), math.sqrt(1 - 0.1 / 0.505))
  covers("tv", normal(0, 1e-6), normal(1e-6, 1e-6), tv_of_shift)
  covers("tv", law.beta(0.1, 1), law.beta(0.2, 1), 0.25, 1e-7)
end)

check.test("data against the law that they came from", function()
  local count = 20000
  local midpoints = array.linspace(0.5 / count, 1 - 0.5 / count, count)
  covers("w1", midpoints, law.uniform(0, 1), 0.25 / count, 1e-6)
  covers("bl", midpoints, law.uniform(0, 1), 0.25 / count, 1e-6)
end)

check.test("a mixture of many components", function()
  local parts, shifted, weights = {}, {}, {}
  for i = 1, 200 do
    parts[i], shifted[i], weights[i] = normal(i / 400, 0.01), normal(i / 400 + 0.1, 0.01), i
  end
  for _, metric in ipairs { "bl", "w1", "w2" } do
    covers(metric, law.mixture(parts, weights), law.mixture(shifted, weights), 0.1)
  end
end)

check.test("Hellinger and KL in closed form", function()
  covers("kl", normal(0, 1), normal(0, 5), math.log(5) + 1 / 50 - 0.5)
  covers("kl", normal(0, 1), normal(1e-7, 1), 5e-15, 1e-5)
  covers("kl", normal(0, 1), normal(100, 0.01), math.log(0.01) + 10001 / 2e-4 - 0.5)
  covers("kl", law.poisson(3), law.poisson(4), 3 * math.log(0.75) + 1)
  covers("kl", law.poisson(3), law.poisson(400), 3 * math.log(3 / 400) + 397)
  covers("kl", law.poisson(400), law.poisson(3), 400 * math.log(400 / 3) - 397)
  covers("kl", law.beta(0.5, 0.5), law.uniform(0, 1), math.log(4 / math.pi), 1e-6)
  covers("kl", law.cauchy(0, 1), law.cauchy(1, 2), math.log(10 / 8))
  covers("hellinger", normal(0, 1), normal(0, 5), math.sqrt(1 - math.sqrt(10 / 26)))
  covers("hellinger", law.poisson(1), law.poisson(4), math.sqrt(1 - math.exp(-0.5)))
  covers("hellinger", law.uniform(0, 1), law.uniform(0, 4), math.sqrt(0.5))
  check.equal(by("kl", law.cauchy(0, 1), normal(0, 1)), math.huge)
  check.equal(by("kl", normal(50, 1), law.gamma(2, 1)), math.huge)
  check.equal(by("kl", { 1, 2 }, normal(0, 1)), math.huge)
  check.equal(by("tv", { 1, 2 }, normal(0, 1)), 1)
  check.equal(by("tv", { { 0, 1 }, { 2, 3 } }, { { -0.0, 1 }, { 2, 4 } }), 0.5)
end)

check.test("normal laws in the plane", function()
  local a = law.mvnormal({ 0, 0 }, { { 2, 1 }, { 1, 2 } })
  local b = law.mvnormal({ 1, -1 }, { { 1, 0 }, { 0, 4 } })
  covers("w2", a, b, math.sqrt(2 + 9 - 2 * math.sqrt(10 + 2 * math.sqrt(12))), 1e-6)
  covers("kl", a, b, (2.5 + 1.25 - 2 + math.log(4 / 3)) / 2)
  covers("hellinger", a, b, math.sqrt(1 - (12 ^ 0.25 / 4.25 ^ 0.5) * math.exp(-11 / 68)))

  local line = law.mvnormal({ 0, 0 }, { { 1, 1 }, { 1, 1 } })
  local longer = law.mvnormal({ 1, 1 }, { { 4, 4 }, { 4, 4 } })
  local beside = law.mvnormal({ 0, 1 }, { { 1, 1 }, { 1, 1 } })
  covers("w2", line, longer, 2, 1e-6)
  covers("kl", line, longer, math.log(2) - 0.25)
  for _, other in ipairs { a, beside } do
    check.equal(by("kl", line, other), math.huge)
    check.equal(by("hellinger", line, other), 1)
    check.equal(by("tv", other, line), 1)
  end
end)

check.test("estimates in the plane say that they are", function()
  local unit = { { 1, 0 }, { 0, 1 } }
  local a, b = law.mvnormal({ 0, 0 }, unit), law.mvnormal({ 1, 0 }, unit)
  for _, case in ipairs {
    { "tv", b, 2 * normal(0, 1):cdf(0.5) - 1 }, { "w1", { { 0, 0 } }, math.sqrt(math.pi / 2) },
    { "w2", { { 1, 0 } }, math.sqrt(3) },
  } do
    local got = distance.detail(a, case[2], { metric = case[1] })
    check.within(got.value, case[3], math.min(got.error, 0.01), case[1])
    check.equal(got.kind, "monte carlo")
  end
end)

check.test("lists of measures against every matching", function()
  seed(5)
  local a, b = {}, {}
  for i = 1, 5 do a[i], b[i] = random_law(6, 1), random_law(4, 1) end
  for _, inner in ipairs { "bl", "w1" } do
    local taken = {}
    local function best(i)
      local least = i > 5 and 0 or math.huge
      for j = 1, 5 do
        if not taken[j] then
          taken[j] = true
          least = math.min(least, by(inner, a[i], b[j], 0.5) / 5 + best(i + 1))
          taken[j] = false
        end
      end
      return least
    end
    check.close(distance(a, b, { inner = inner, scale = 0.5 }), best(1), 1e-12)
  end
  check.equal(distance(a, { a[5], a[4], a[3], a[2], a[1] }), 0)
end)

check.test("empty measures and single points", function()
  local nothing = measure({ 1 }, { 0 })
  check.equal(distance(nothing, measure({ 1, 2 }, { 2, 3 })), 5)
  check.equal(by("w1", nothing, nothing), 0)
  check.equal(distance(measure({ { 1, 1 } }, { 0 }), measure({ { 1, 2 } }, { 3 })), 3)
  check.close(distance(nothing, normal(0, 1)), 1, 1e-12)
  check.equal(distance({ -1e308 }, { 1e308 }), 2)
  check.equal(by("w2", { 3 }, { 3, 3 }), 0)
end)

check.test("bad input is named", function()
  local heavy = measure({ 0 }, { 2 })
  check.fails("equal masses, but they are 2 and 1", by, "w1", heavy, { 0 })
  check.fails("needs a finite mean", by, "w1", law.cauchy(0, 1), { 0 })
  check.fails("needs a finite variance", by, "w2", { 0 }, law.student(2))
  check.fails("too heavy", by, "w1", { 0 }, law.student(1.001))
  check.fails("too close to tell apart", by, "kl", law.gamma(1e-4, 1), law.gamma(2e-4, 1))
  check.fails("too close to tell apart", by, "tv", law.beta(0.01, 0.01), law.beta(0.02, 0.02))
  check.fails("1 and 2 dimensions", distance, { 0 }, { { 0, 1 } })
  check.fails("finite", distance, array { 0, 1 } / 0, { 1 })
  check.fails("too large", by, "w2", { -1e200 }, { 1e200 })
  check.fails("item 1 of the second list", distance, { heavy }, { measure({ { 0, 1 } }, { 1 }) })
  check.fails("inner", distance, { heavy }, { heavy }, { inner = "kl" })
end)

check.test("draws on labels have no distance", function()
  local prior = dp { alpha = 2 }:update { "a", "b" }
  check.fails("on labels", distance, prior:draw(), prior:draw())
end)

-- A shift of a law moves all its mass by that much.
check.test("mixtures of many Student laws are tabulated through their densities", function()
  local function bumps(shift)
    local parts = {}
    for i = 1, 40 do parts[i] = law.student(3 + i, i + shift, i % 7 == 0 and 1e-5 or 0.3) end
    return law.mixture(parts)
  end
  for _, metric in ipairs { "w1", "w2" } do
    check.close(distance(bumps(0), bumps(0.01), { metric = metric }), 0.01, 1e-7, metric)
  end
  check.close(distance(bumps(0), bumps(1), { scale = 1e4 }), 1e-4, 1e-7)
end)

check.test("a few points against many cost the same either way round", function()
  seed(5)
  local plane = law.mvnormal({ 0, 0 }, { { 1, 0 }, { 0, 1 } })
  local many, origin = plane:sample(3000), matrix { { 0, 0 } }
  local reaches = (many:column(1) ^ 2 + many:column(2) ^ 2):sqrt()
  local capped = reaches:map(function(reach) return math.min(reach, 2) end):mean()
  check.close(distance(origin, many), capped, 1e-12)
  check.close(distance(many, origin), capped, 1e-12)
end)
