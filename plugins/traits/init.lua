-- The frames and pictures of trait allocations; the work is in polya.traits.*, loaded on demand.
local core = require "polya.core"

local traits = core.traits

---@class TraitFrameOptions
---@field index? string the column that names the indices; by default a first column of text
---@field trait? string the column that names the traits, which makes the frame a long one
---@field count? string in a long frame, the column of counts; by default each row counts 1
---@field n? integer in a long frame, says that `index` holds the indices themselves, from 1 to n

--- An allocation from a frame, wide or long.
--- A wide frame has a row for each index, and a column of counts for each trait. A long one has a
--- row for each index and trait; its columns need no naming if they are index, trait and count.
---
--- ```lua
--- print(traits.from_frame(frame{{"site", {"north", "south"}}, {"oak", {2, 1}}, {"ash", {1, 0}}}))
--- local long = frame{{"site", {"north", "north", "south"}}, {"tree", {"oak", "ash", "oak"}}}
--- print(traits.from_frame(long, {index = "site", trait = "tree"}))
--- ```
---@param data any a frame
---@param options? TraitFrameOptions
---@return any allocation
function traits.from_frame(data, options)
  return require("polya.traits.frames").read(data, options)
end

--- Kingman's paintbox: each index joins one cluster, or with the chance left over stands alone.
--- It is the frequency model with the constraint {{1}}.
---
--- ```lua
--- print(traits.kingman{0.5, 0.3}:sample(10))
--- ```
---@param chances any the probability of each cluster
---@return any model
function traits.kingman(chances)
  local p = core.array(chances)
  local sum = #p > 0 and p:sum() or 0
  if sum > 1 + 1e-12 or #p > 0 and p:min() < 0 then
    core.raise(("traits.kingman: the chances must be at least 0 and sum to at most 1, but are %s")
      :format(tostring(p)))
  end
  local dust = sum < 1 - 1e-12 and 1 - sum or 0
  return traits.frequency { theta = p / (1 + p), dust = { dust }, allowed = { { 1 } } }
end

---@class LatentFeatureOptions
---@field prior? any a traits.ibp; by default of mass 1
---@field noise_sd? number learnt if it is not given
---@field feature_sd? number the prior sd of each number of A; learnt if it is not given
---@field iterations? integer sweeps to keep in each chain; 200 by default
---@field burn? integer sweeps to drop before those; 200 by default
---@field chains? integer 4 by default

--- Finds binary features Z such that x = Z A + noise, by Gibbs sampling under an Indian buffet.
--- The frame sums up the posterior. `:allocation()` is the most probable Z that a chain met,
--- `:features()` the mean of A given it, and `:trace()` every sweep. A sweep costs n k (k + d) for
--- d columns and k features, of which there may be 128.
---
--- ```lua
--- local x = {{3, 0, 0.1}, {2.9, 0.1, 0}, {3.1, 2, 2}, {0, 2.1, 1.9}, {0.1, 0, 0}, {0, 2, 2.1}}
--- local found = traits.latent_features(x, {noise_sd = 0.1})
--- print(found:allocation(), found:features())
--- ```
---@param x any a matrix, with a row for each index
---@param options? LatentFeatureOptions
---@return any frame
function traits.latent_features(x, options)
  return require "polya.traits.latent"(x, options)
end

--- The allocation as a frame.
--- A long one has `index`, `trait` and `count`, with a row for each membership; a wide one has a
--- column for each trait; and that of a graph's edges has `from` and `to`.
---
--- ```lua
--- print(traits.from_labels{{"oak", "oak"}, {"oak", "ash"}}:frame("wide"))
--- ```
---@param allocation any
---@param layout? "long"|"wide"|"edges" "long" by default
---@return any frame
local function allocation_frame(allocation, layout)
  return require("polya.traits.frames").write(allocation, layout)
end

--- The picture of an allocation.
--- "matrix" shows the counts with the traits in lexicographic order, "growth" the number of traits
--- as the indices arrive, and "degrees" how many traits have each total or more.
---
--- ```lua
--- plot(traits.ibp{mass = 5}:sample(40):figure("growth"))
--- ```
---@param allocation any
---@param kind? "matrix"|"growth"|"degrees" "matrix" by default
---@return table
local function allocation_figure(allocation, kind)
  return require("polya.traits.figures").allocation(allocation, kind)
end

--- The known traits and their chances as a frame, the likeliest first.
---
--- ```lua
--- local seen = traits.from_labels{{"oak", "ash"}, {"oak"}}
--- print(traits.ibp{mass = 2}:update(seen):predict():frame())
--- ```
---@param prediction any
---@return any frame
local function prediction_frame(prediction)
  return require("polya.traits.frames").prediction(prediction)
end

--- The chances of the likeliest traits, and that of any new one.
---
--- ```lua
--- local seen = traits.from_labels{{"oak", "ash"}, {"oak"}}
--- plot(traits.ibp{mass = 2}:update(seen):predict():figure())
--- ```
---@param prediction any
---@return table
local function prediction_figure(prediction)
  return require("polya.traits.figures").prediction(prediction)
end

--- The number of traits to expect as more indices arrive, with a 95% band.
--- The frame has `n`, the mean `k`, and the band from `low` to `high`, all exact given the
--- parameters.
---
--- ```lua
--- print(traits.ibp{mass = 2, sigma = 0.5}:accumulation(100))
--- ```
---@param model any
---@param more? integer how many more indices; by default as many again, and at least 20
---@return any frame
local function accumulation(model, more)
  return require("polya.traits.frames").accumulation(model, more)
end

--- The growth of the number of traits: so far, averaged over orders, and to come, with a 95% band.
---
--- ```lua
--- plot(traits.ibp{mass = 2, sigma = 0.5}:figure(500))
--- ```
---@param model any
---@param more? integer as for `accumulation`
---@return table
local function growth_figure(model, more)
  return require("polya.traits.figures").forecast(model, more)
end

--- The matrix of a sample of the next 50 indices.
---
--- ```lua
--- plot(traits.graph{weights = {1, 2, 3, 5}}:figure())
--- ```
---@param model any
---@return table
local function sample_figure(model)
  local figure = allocation_figure(model:sample(50))
  figure.title = "A sample of 50 indices"
  return figure
end

local plot = require "polya.plot"
core.extend("allocation", { frame = allocation_frame, figure = allocation_figure, plot = plot })
core.extend("trait_prediction", { frame = prediction_frame, figure = prediction_figure,
  plot = plot })
core.extend("trait_prior", { accumulation = accumulation, figure = growth_figure })
for _, family in ipairs { "traits.frequency", "traits.paintbox", "traits.graph" } do
  core.extend(family, { figure = sample_figure })
end
