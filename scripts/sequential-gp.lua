-- Conditions a Gaussian process on one observation at a time, and arrives at the batch posterior.
local job = require "polya.job"

---Theorem 4.3 of "Batch learning equals online learning in Bayesian supervised learning". Start
---from the joint law of f at `at` and of the noisy y, and condition on each y, from the last.
---@param k any a kernel
---@param noise_sd number
---@param x any
---@param y any
---@param at any
---@return any law of f at `at`
local function condition_in_turn(k, noise_sd, x, y, at)
  local inputs = at:totable()
  table.move(x:totable(), 1, #x, #at + 1, inputs)
  local covariance = k:gram(inputs)
  for i = #at + 1, #inputs do covariance:set(i, i, covariance:get(i, i) + noise_sd ^ 2) end
  local joint = law.mvnormal(0 * array(inputs), covariance)
  for i = #y, 1, -1 do joint = joint:condition(#at + i, y[i]) end
  return joint
end

job.run({
  name = "sequential-gp",
  summary = "Conditions a Gaussian process on one observation at a time, and arrives at the batch "
    .. "posterior.",
  details = "An example to read: the recursion of Theorem 4.3 of the batch-learning paper, on the "
    .. "motorcycle data. It is a Cholesky factorisation in disguise, and no faster than one.",
  example = "polya --run sequential-gp",
}, arg, function(_, report)
  local data = csv.read(polya.data("mcycle.csv"))
  local k, noise_sd = kernel.rbf { lengthscale = 5, variance = 2000 }, 22
  local at = array.linspace(10, 50, 9)

  local online = condition_in_turn(k, noise_sd, data.times, data.accel, at)
  local batch = gp { kernel = k, noise_sd = noise_sd }:update(data.times, data.accel):latent(at)

  report:table("posterior", frame {
    { "time", at },
    { "online_mean", online:mean() }, { "batch_mean", batch:mean() },
    { "online_sd", online:sd() }, { "batch_sd", batch:sd() },
  })
  local gap = (online:mean() - batch:mean()):map(math.abs):max()
  report:finding(("After %d steps the two means differ by at most %.1e."):format(#data, gap))
end)
