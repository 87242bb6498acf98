---@class MergingOptions
---@field sizes? integer[] the sample sizes; by default 0 and about 50 in equal ratios
---@field order? "given"|"random" how the data arrive; a tally always arrives at random
---@field repeats? integer how many random orders to average over; 10 by default
---@field continue? boolean allow models that have already seen the same, earlier data
---@field metric? string as for `distance`
---@field scale? number as for `distance`
---@field at? any as for `distance`

---How far apart two priors' posteriors are as the data arrive.
---The frame has `n`, `k` and `distance`, and for "ad" also `jumps`, `atoms` and `lower`; a size at
---which the metric does not exist is left out. Its methods `:rate()`, `:peak()` and
---`:merged_at(eps)` sum the curve up, and `:plot()` draws it. Supervised models take `x, y`.
---```lua
---local words = py{alpha = 5, sigma = 0.3}:sample(10000)
---local curve = merging(dp{alpha = 10}, ngg{alpha = 10, sigma = 0.25}, words)
---print(curve:rate(), curve:peak(), curve:merged_at(0.05))
---```
---@param a any a prior
---@param b any another
---@param data any observations, or a tally
---@param ... MergingOptions|any the options, after y if the models are supervised
---@return any frame
local function merging(a, b, data, ...)
  return require("polya.study.merging")(a, b, data, ...)
end

return merging
