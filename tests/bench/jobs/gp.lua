-- Gaussian processes, against scikit-learn, celerite2 and LAPACK.

-- The peers draw the same numbers: Park and Miller's generator, and Box and Muller's normal.
local function curve(n, dimensions)
  local state, x, y = 1, {}, {}
  local function uniform()
    state = state * 48271 % 2147483647
    return state / 2147483647
  end
  for i = 1, n do
    local point, sum = {}, 0
    for j = 1, dimensions do
      point[j] = 10 * uniform()
      sum = sum + math.sin(point[j])
    end
    x[i] = dimensions == 1 and point[1] or point
    y[i] = sum + 0.1 * math.sqrt(-2 * math.log(uniform())) * math.cos(2 * math.pi * uniform())
  end
  return (dimensions == 1 and array or matrix)(x), array(y)
end

local function smooth_prior()
  return gp { kernel = kernel.rbf { lengthscale = { 1, 1, 1 } }, noise_sd = 0.1 }
end

local function batch(n)
  return function()
    local x, y = curve(n, 3)
    return function() return smooth_prior():update(x, y):log_evidence() end
  end
end

-- With the mean held at 0 there are the same five numbers to find as the peer has.
local function fit()
  local x, y = curve(1000, 3)
  return function() return smooth_prior():fit(x, y, { fixed = { "mean" } }):log_evidence() end
end

local function time_series(n)
  local x, y = curve(n, 1)
  local order = x:order()
  local select = require("polya.core").select
  local prior = gp { kernel = kernel.matern { nu = 1.5, lengthscale = 1000 }, noise_sd = 0.1 }
  return prior, select(x, order) * 1000, select(y, order)
end

local function kalman_million()
  local prior, x, y = time_series(1000000)
  return function() return prior:update(x, y):log_evidence() end
end

-- Each run starts from the prior, so the first prediction's smoothing is timed too.
local function kalman_predict()
  local prior, x, y = time_series(10000)
  local at = array.linspace(0, 10000, 1000)
  return function()
    local law = prior:update(x, y):latent(at)
    return law:mean():sum() + law:sd():sum()
  end
end

-- Each value is predicted and then learned, in no order.
local function unsorted_stream()
  local x, y = curve(20000, 1)
  return function()
    local model, sum = gp { kernel = kernel.matern { nu = 1.5 }, noise_sd = 0.1 }, 0
    for i = 1, #y do
      sum = sum + model:predict(x[i]):log_pdf(y[i])
      model:observe(x[i], y[i])
    end
    return sum
  end
end

local function stream()
  local x, y = curve(2000, 3)
  return function()
    local model = smooth_prior()
    for i = 1, #y do model:observe({ x:row(i) }, y[i]) end
    return model:log_evidence()
  end
end

-- The stream's target is in units of our own batch update.
local function batches_in_a_stream()
  local clock, whole, single = require("polya.core").clock, batch(2000)(), stream()
  local function seconds(run)
    local start = clock()
    run()
    return clock() - start
  end
  local unit = math.min(seconds(whole), seconds(whole), seconds(whole))
  return single, 15 * unit
end

local stream_job = { name = "gp_stream_2000" }
function stream_job.setup()
  local run
  run, stream_job.seconds = batches_in_a_stream()
  return run
end

return {
  { name = "gp_2000", setup = batch(2000), peer = "scikit-learn", ratio = 3 },
  { name = "gp_5000", setup = batch(5000), peer = "scikit-learn", ratio = 3 },
  { name = "gp_2000_dpotrf", setup = batch(2000), peer = "LAPACK", ratio = 1 / 1.5 },
  { name = "gp_5000_dpotrf", setup = batch(5000), peer = "LAPACK", ratio = 1 / 1.5 },
  { name = "gp_fit_1000", setup = fit, peer = "scikit-learn", ratio = 4 },
  { name = "kalman_million", setup = kalman_million, peer = "celerite2", ratio = 2 },
  { name = "kalman_predict", setup = kalman_predict, peer = "celerite2", ratio = 50 },
  stream_job,
  { name = "kalman_unsorted_20000", setup = unsorted_stream, seconds = 1 },
}
