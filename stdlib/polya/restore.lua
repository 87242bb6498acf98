---Reads back what `save` wrote; a model continues as the original would have.
---No code from the file is run. A cut, damaged or newer file is an error, as is one that needs a
---plugin that is not loaded.
---```lua
---local function trend(x) return 2 * x end
---save(gp{kernel = kernel.rbf{lengthscale = 1}, noise_sd = 0.1, mean = trend}, "gp.polya")
---print(restore("gp.polya", {mean = trend}))
---```
---@param path string
---@param functions? table<string, function> those that it held, by the names that `save` gave
---@return any
local function restore(path, functions)
  return require("polya.store.file").restore(path, functions)
end

return restore
