-- Updating, sampling and forecasting under partition priors.
local COUNT = 1e7

local function update_job(name, make)
  return {
    name = name, per_second = true, rate = 1e7,
    setup = function()
      local prior = make()
      local data = prior:sample(COUNT)
      return function() return prior:update(data).n end
    end,
  }
end

local function sample_job(name, make)
  return {
    name = name, per_second = true, rate = 1e7,
    setup = function()
      local model = make()
      return function() return #model:sample(COUNT) end
    end,
  }
end

local function aerobic()
  local file = csv.read(polya.data("naegleria-aerobic.csv"))
  return tally.spectrum(file.times_seen, file.genes)
end

return {
  update_job("update_labels", function() return py{alpha = 10, sigma = 0.5} end),
  update_job("update_many_values", function()
    return ngg{alpha = 10, sigma = 0.8, base = law.normal(0, 1)}
  end),
  sample_job("sample_dp", function() return dp{alpha = 100, base = law.normal(0, 1)} end),
  sample_job("sample_py", function() return py{alpha = 10, sigma = 0.8} end),
  sample_job("sample_ngg_posterior", function()
    return ngg{alpha = 46, sigma = 0.67}:update(aerobic())
  end),
  {
    name = "observe_one_at_a_time", per_second = true, rate = 1e6,
    setup = function()
      local prior = py{alpha = 10, sigma = 0.7}
      local data = prior:sample(3e5):totable()
      return function()
        local model = prior:prior()
        for _, label in ipairs(data) do model:observe(label) end
        return model.n
      end
    end,
  },
  {
    name = "new_law_10000", seconds = 1,
    setup = function()
      local model = ngg{alpha = 46, sigma = 0.67}:update(aerobic())
      return function() return model:new_law(1e4):mean() end
    end,
  },
  {
    name = "subsample_spectrum", seconds = 0.01,
    setup = function()
      local counts = tally.spectrum{[1] = 1e11, [2] = 1e10, [27000] = 3e7}
      return function() return counts:subsample(1e11).k end
    end,
  },
}
