-- Sums up the chains of the linear-Gaussian feature model.
local core = require "polya.core"
local frame = require "polya.frame"

local OPTIONS = { "prior", "noise_sd", "feature_sd", "iterations", "burn", "chains" }
local QUANTITIES = { "k", "noise_sd", "feature_sd" }
local WORST_RHAT = 1.1

---@param found table
---@return string[]
local function notes_on(found)
  local notes = {
    ("Monte Carlo estimates from %d sweeps of %d chains; low to high holds 95%%. The most "
      .. "probable state has %d features.")
        :format(#found.k // found.chains, found.chains, found.allocation.k),
  }
  if found.split_rhat > WORST_RHAT then
    notes[2] = ("The chains disagree (split R-hat %.2f), so these figures mix modes in no "
      .. "particular proportion; a larger burn may help."):format(found.split_rhat)
  end
  return notes
end

---@param x any
---@param options any
---@return any frame
return function(x, options)
  local settings = { prior = core.traits.ibp { mass = 1 } }
  for name, value in pairs(core.check_options(options, OPTIONS, "traits.latent_features")) do
    settings[name] = value
  end
  local found, mean, low, high = core.latent_features(x, settings), {}, {}, {}
  for i, name in ipairs(QUANTITIES) do
    mean[i], low[i], high[i] = found[name]:mean(), found[name]:quantile(0.025),
      found[name]:quantile(0.975)
  end
  return frame {
    { "quantity", QUANTITIES }, { "mean", mean, format = "%.4g" }, { "low", low, format = "%.4g" },
    { "high", high, format = "%.4g" },
    title = ("Latent features of %d rows"):format(found.allocation.n), notes = notes_on(found),
    kind = "latent_features", info = found,
  }
end
