-- The picture of a kernel.
local core = require "polya.core"

---@param k any
---@return number # a distance over which the kernel shows its shape
local function reach(k)
  local params = k:params()
  if params.left then return math.max(reach(params.left), reach(params.right)) end
  return 3 * (tonumber(params.period) or tonumber(params.lengthscale) or 0)
end

--- The picture of a kernel on the line: its covariance with the middle one of the inputs.
---
--- ```lua
--- plot(kernel.matern{nu = 0.5}:figure(array.linspace(-2, 4, 201)))
--- ```
---@param k any
---@param at? any the inputs to show; by default three length scales or periods each way from 0
---@return table
local function figure(k, at)
  if not core.implements(k, "kernel") then
    core.raise("figure: needs a kernel, as in k:figure()")
  end
  local half = reach(k)
  at = at and core.array(at):sorted()
    or half > 0 and core.array.linspace(-half, half, 401) or core.array.linspace(0, 2, 401)
  local middle = at[(#at + 1) // 2]
  return {
    { "line", x = at, y = k:gram(middle, at):row(1) },
    xlabel = "x",
    ylabel = ("k(%.3g, x)"):format(middle),
  }
end

core.extend("kernel", { figure = figure })
