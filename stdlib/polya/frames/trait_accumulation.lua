-- The methods of the frame that a trait prior's `accumulation` gives.
local methods = {}

--- The expected number of traits, within its band.
---
--- ```lua
--- plot(traits.ibp{mass = 2}:accumulation(100):figure())
--- ```
---@return table
function methods:figure()
  return {
    { "band", x = self.n, low = self.low, high = self.high },
    { "line", x = self.n, y = self.k, label = "expected, with a 95% band" },
    xlabel = "indices, n", ylabel = "traits",
  }
end

return methods
