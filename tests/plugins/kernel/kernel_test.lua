local check = require "check"

local function between(k, a, b)
  return k:gram({ a }, { b }):get(1, 1)
end

check.test("each kernel follows its formula", function()
  local a, b, l = { 0.3, -1 }, { 1.1, 0.5 }, { 0.7, 2 }
  local r = math.sqrt((0.8 / 0.7) ^ 2 + (1.5 / 2) ^ 2)
  local z3, z5 = math.sqrt(3) * r, math.sqrt(5) * r
  local chords = (math.sin(math.pi * 0.8 / 3) / 0.7) ^ 2 + (math.sin(math.pi * 1.5 / 3) / 2) ^ 2
  for i, case in ipairs {
    { kernel.rbf { lengthscale = l, variance = 3 }, 3 * math.exp(-r * r / 2) },
    { kernel.matern { nu = 0.5, lengthscale = l }, math.exp(-r) },
    { kernel.matern { lengthscale = l }, (1 + z3) * math.exp(-z3) },
    { kernel.matern { nu = 2.5, lengthscale = l }, (1 + z5 + z5 ^ 2 / 3) * math.exp(-z5) },
    { kernel.rational_quadratic { lengthscale = l, alpha = 0.4 }, (1 + r * r / 0.8) ^ -0.4 },
    { kernel.periodic { lengthscale = l, period = 3 }, math.exp(-2 * chords) },
    { kernel.linear { variance = 2 }, 2 * (0.33 - 0.5) },
    { kernel.linear { lengthscale = l }, 0.33 / 0.49 - 0.5 / 4 },
    { kernel.constant { variance = 5 }, 5 },
    { 2 * kernel.rbf { lengthscale = l } + 1, 2 * math.exp(-r * r / 2) + 1 },
    { kernel.linear {} * (kernel.linear {} + 1), -0.17 * 0.83 },
  } do
    check.close(between(case[1], a, b), case[2], 1e-13, "kernel " .. i)
  end
end)

check.test("the Bessel form agrees with the closed form for nu = 7/2", function()
  for _, r in ipairs { 0, 1e-120, 1e-6, 0.3, 2, 20 } do
    local z = math.sqrt(7) * r
    local want = (1 + z + 2 * z ^ 2 / 5 + z ^ 3 / 15) * math.exp(-z)
    check.close(between(kernel.matern { nu = 3.5 }, 0, r), want, 1e-12, "r = " .. r)
  end
end)

check.test("a large Gram matrix equals its entries one by one", function()
  seed(1)
  local x = law.mvnormal({ 0, 0 }, { { 1, 0 }, { 0, 1 } }):sample(530)
  local k = kernel.matern { lengthscale = { 1, 2 } } * kernel.periodic {} + kernel.linear {}
  local gram = k:gram(x)
  for _ = 1, 200 do
    local i, j = math.random(530), math.random(530)
    check.within(gram:get(i, j), between(k, x:row(i), x:row(j)), 1e-13)
  end
end)

check.test("the periodic kernel stays positive definite in the plane", function()
  seed(2)
  local x = law.mvnormal({ 0, 0 }, { { 4, 0 }, { 0, 4 } }):sample(80)
  local prior = gp { kernel = kernel.periodic { period = 1.3 }, noise_sd = 1e-3 }
  check.equal(prior:update(x, x:column(1)).jitter, 0)
  -- The same formula on the Euclidean distance is not.
  local euclidean = kernel.custom {
    covariance = function(a, b)
      return math.exp(-2 * math.sin(math.pi * math.sqrt(((a - b) ^ 2):sum()) / 1.3) ^ 2)
    end,
  }
  local broken = gp { kernel = euclidean, noise_sd = 1e-3 }
  check.fails("positive semidefinite", broken.update, broken, x, x:column(1))
end)

check.test("distant points give 0, and a period holds far from the origin", function()
  for _, k in ipairs { kernel.rbf {}, kernel.matern {}, kernel.matern { nu = 4 },
    kernel.rational_quadratic {} } do
    check.equal(between(k, -1e300, 1e300), 0)
  end
  check.equal(between(kernel.periodic { period = 0.25 }, 0, 2 ^ 40), 1)
end)

check.test("a custom kernel gets scaled points, and its failures are reported", function()
  local brownian = kernel.custom { covariance = math.min, variance = 3, lengthscale = 2 }
  check.equal(between(brownian, 4, 6), 6)
  check.fails("must be finite", between,
    kernel.custom { covariance = function() return 0 / 0 end }, 0, 1)
  check.fails("broken", between, kernel.custom { covariance = function() error("broken") end }, 0,
    1)
end)

check.test("sums print as they were typed, and keep their parts", function()
  local k = (kernel.rbf {} + 2) * kernel.periodic { period = 12 }
  check.contains(k, ") * kernel.periodic")
  check.equal(k.left.right.variance, 2)
  check.equal(k.right.period, 12)
end)

check.test("bad kernels are refused", function()
  local plane = kernel.rbf { lengthscale = { 1, 2 } }
  check.fails("dimension 1", plane.gram, plane, { 1, 2 })
  check.fails("dimension 2", function() return plane + kernel.rbf { lengthscale = { 1, 2, 3 } } end)
  check.fails("-1", function() return -1 * plane end)
  check.fails("period has 3", kernel.periodic, { lengthscale = { 1, 2 }, period = { 1, 2, 3 } })
  check.fails("at most 64", function()
    for _ = 1, 7 do plane = plane + plane end
  end)
end)

check.test("a kernel's picture shows its covariance with the middle input", function()
  local line = (kernel.rbf { lengthscale = 2 } + 1):figure()[1]
  check.within(line.x[1], -6, 1e-12)
  check.close(line.y[1], 1 + math.exp(-4.5), 1e-12)
end)

check.test("the tabulated profile meets the closed forms at every distance", function()
  local x = array.linspace(-25, 6, 1500):exp()
  for _, nu in ipairs { 0.5, 1.5, 2.5 } do
    local want = kernel.matern { nu = nu }:gram({ 0 }, x):row(1)
    local got = kernel.matern { nu = nu * (1 + 2 ^ -52) }:gram({ 0 }, x):row(1)
    for i = 1, #x do check.within(got[i], want[i], 1e-12 * want[i] + 1e-120, "r = " .. x[i]) end
  end
end)
