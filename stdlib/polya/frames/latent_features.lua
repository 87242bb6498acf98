-- The methods of the frame that traits.latent_features gives.
local frame = require "polya.frame"

local methods = {}

--- Which rows hold which features, in the most probable state that a chain met.
---@return any allocation
function methods:allocation()
  return self:info().allocation
end

--- The posterior mean of A given that state; row j is the allocation's trait j.
---@return any matrix
function methods:features()
  return self:info().features
end

--- Every sweep that was kept: its `chain`, `k`, `noise_sd`, `feature_sd` and `log_joint`.
---@return any frame
function methods:trace()
  local found, chain = self:info(), {}
  for i = 1, #found.k do chain[i] = (i - 1) * found.chains // #found.k + 1 end
  local columns = { { "chain", chain } }
  for _, name in ipairs { "k", "noise_sd", "feature_sd", "log_joint" } do
    table.insert(columns, { name, found[name] })
  end
  return frame(columns)
end

--- Each chain's log joint density, beside the features found.
---@return table
function methods:figure()
  local found, chains = self:info(), { xlabel = "sweep", ylabel = "log joint density" }
  local length = #found.k // found.chains
  for c = 1, found.chains do
    chains[c] = { "line", y = found.log_joint:slice((c - 1) * length + 1, c * length), thin = true }
  end
  if found.allocation.k == 0 then return chains end
  local features = { { "heatmap", z = found.features, zlabel = "A" }, xlabel = "column",
    ylabel = "feature" }
  return { panels = { features, chains }, columns = 2 }
end

return methods
