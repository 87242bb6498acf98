---@class CompareOptions
---@field fit? boolean fit each prior's parameters first, and charge for them by BIC
---@field tuned? table<string, integer> how many more parameters of a model you chose from the data
---@field continue? boolean allow models that have already seen the same, earlier data

---Ranks models by the evidence that the same data give them, best first.
---Give priors and the data, or posteriors alone. The frame has each model's log evidence, its Monte
---Carlo error, the number of fitted parameters and the model's probability. `:distances()` gives
---the distances between the posteriors, and `:posterior(name)` one of them. Evidences of different
---data, or on different footings, are refused. Supervised models take `x, y` as data.
---```lua
---local words = py{alpha = 5, sigma = 0.5}:sample(500)
---local priors = {dp = dp{alpha = 1}, py = py{alpha = 1, sigma = 0.1}}
---local ranking = compare(priors, words, {fit = true})
---print(ranking)
---print(ranking:distances())
---```
---@param models table<string, any> by name
---@param data? any observations, or a tally
---@param ... CompareOptions|any the options, after y if the models are supervised
---@return any frame
local function compare(models, data, ...)
  return require("polya.study.compare")(models, data, ...)
end

return compare
