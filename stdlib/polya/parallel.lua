---Studies on all cores, or on all MPI ranks.
---```lua
---local function clusters(alpha) return tally(dp{alpha = alpha}:sample(500)).k end
---print(table.unpack(parallel.map({1, 10, 100}, clusters)))
---```
local parallel = {}

---@class ParallelOptions
---@field checkpoint? string a file that keeps finished items, so that a killed study can resume
---@field id? string names the study in the checkpoint, in place of the code and values of `f`

---Calls `f(item, index)` for each item on worker processes, and returns the list of results.
---Each item has its own random stream, so the results do not depend on the number of workers, which
---`--threads` sets. `f` may use any model or data that it can see, but models and arrays from
---outside are read-only there, and changes to outside tables do not come back. Under `mpirun` the
---items are spread over the ranks.
---```lua
---local words = py{alpha = 5, sigma = 0.5}:sample(1000)
---local evidences = parallel.map(array.linspace(0.1, 0.9, 9), function(sigma)
---  return ngg{alpha = 5, sigma = sigma}:update(words):log_evidence()
---end)
---print(array(evidences):max())
---```
---@param items any a list, an array or a frame's rows; or a number n, for 1 to n
---@param f fun(item: any, index: integer): any
---@param options? ParallelOptions
---@return any[]
function parallel.map(items, f, options)
  return require("polya.parallel.map")(items, f, options)
end

return parallel
