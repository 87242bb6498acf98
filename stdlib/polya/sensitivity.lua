---How far the posterior moves when one or two of the prior's parameters take other values.
---The frame has the parameters, the distance from the prior's own posterior, and the log evidence.
---`:plot()` draws a line, or for two parameters a heat map. A parameter may be that of a nested
---value, such as a kernel's `lengthscale`. The table also takes `metric`, `scale` and `at`.
---Supervised models take `x, y` as data.
---```lua
---local words = py{alpha = 5, sigma = 0.5}:sample(500)
---print(sensitivity(ngg{alpha = 5, sigma = 0.5}, words, {sigma = array.linspace(0, 0.9, 10)}))
---```
---@param prior any
---@param data any observations, or a tally
---@param ... table<string, any>|any the values by parameter, after y if the model is supervised
---@return any frame
local function sensitivity(prior, data, ...)
  return require("polya.study.sensitivity")(prior, data, ...)
end

return sensitivity
