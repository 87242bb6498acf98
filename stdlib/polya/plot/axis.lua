-- An axis: its range and its ticks. On a log scale all positions are logarithms to base 10.
local core = require "polya.core"

---@class Axis
---@field name string "x", "y" or "z"
---@field log boolean
---@field label? string
---@field low number
---@field high number
---@field fixed? boolean the user chose the range
---@field categories? string[] the names at 1, 2, ...
local Axis = {}
Axis.__index = Axis

---@class Tick
---@field at number
---@field text string

local axis = {}

---@param name string
---@param options table with the fields NAMElog, NAMElabel and NAMErange
---@return Axis
function axis.new(name, options)
  local label, range = options[name .. "label"], options[name .. "range"]
  local self = setmetatable({
    name = name, log = options[name .. "log"] and true or false, label = label and tostring(label),
    low = math.huge, high = -math.huge,
  }, Axis)
  if range == nil then return self end
  local ends = self:place(range)
  if #ends ~= 2 or not (ends[1] < ends[2] and ends[2] - ends[1] < math.huge) then
    local wanted = self.log and "with 0 < low < high" or "with low < high"
    core.raise(("plot: %srange must be {low, high}, %s"):format(name, wanted))
  end
  self.low, self.high, self.fixed = ends[1], ends[2], true
  return self
end

---@param numbers any
---@return any positions an array
function Axis:place(numbers)
  return self.log and core.array(numbers):log() / math.log(10) or core.array(numbers)
end

---Widens the range to hold these positions.
---@param positions any
function Axis:cover(positions)
  if self.fixed then return end
  local ends = core.finite_extent(positions)
  self.low, self.high = math.min(self.low, ends[1]), math.max(self.high, ends[2])
end

---Ends the range with a margin, except at a zero that bars or a density stand on.
---@param margin number a share of the range
function Axis:finish(margin)
  if self.fixed then return end
  if self.low > self.high then self.low, self.high = 0, 1 end
  local span, size = self.high - self.low, math.max(math.abs(self.low), math.abs(self.high))
  if size > 1e300 then core.raise("plot: the numbers are too large to draw") end
  local pad = span * margin
  if span <= math.max(1e-13 * size, 1e-300) then pad = size > 1e-290 and size / 10 or 1 end
  local near_zero = not self.log and self.low >= 0 and self.low < pad and self.name == "y"
  self.low, self.high = near_zero and 0 or self.low - pad, self.high + pad
end

---@param position number
---@return number share 0 at the low end, and 1 at the high end
function Axis:share(position)
  return (position - self.low) / (self.high - self.low)
end

---@param share number
---@return number position
function Axis:at(share)
  return self.low + share * (self.high - self.low)
end

---@param cells integer
---@return table
function Axis:cut(cells)
  return { low = self.low, high = self.high, cells = cells }
end

---The least of 1, 2 or 5 times a power of ten that is at least `least`.
---@param least number
---@return number
function axis.round_step(least)
  local power = 10.0 ^ math.floor(math.log(least, 10))
  for _, factor in ipairs { 1, 2, 5 } do
    if factor * power >= least * (1 - 1e-9) then return factor * power end
  end
  return 10 * power
end

---@param x number
---@param step? number between the ticks of a linear axis, which are all spelled alike
---@return string
local function spell(x, step)
  local text = ("%.14g"):format(x)
  if step and step > 9e-6 and math.abs(x) < 1e-4 and x ~= 0 then return ("%.5f"):format(x) end
  if math.abs(x) >= 1e6 and #text:match("^-?(.-)0*$") <= 3 then text = ("%.3g"):format(x) end
  return (text:gsub("e%+?(%-?)0*", "e%1"))
end

---@param low number
---@param high number
---@param step number
---@return number[]
local function multiples(low, high, step)
  local values, first = {}, -(-(low / step - 1e-9) // 1)
  for i = 0, math.floor(high / step + 1e-9 - first) do values[i + 1] = (first + i) * step + 0.0 end
  return values
end

---Powers of ten; with 2 and 5 times them if those are few, or even steps within a decade.
---@param self Axis
---@param most integer
---@return number[]
local function log_values(self, most)
  local span, values = self.high - self.low, {}
  if span < 1 then
    local low, high = 10 ^ self.low, 10 ^ self.high
    return multiples(low, high, axis.round_step((high - low) / most))
  end
  local step = math.max(1, axis.round_step(span / (most + 1)))
  local factors = 3 * span <= most + 1 and { 1, 2, 5 } or span < 2 and { 1, 3 } or { 1 }
  for _, power in ipairs(multiples(self.low - step, self.high, step)) do
    for _, factor in ipairs(factors) do
      local share = self:share(power + math.log(factor, 10))
      if share > -1e-9 and share < 1 + 1e-9 then table.insert(values, factor * 10 ^ power) end
    end
  end
  return values
end

---@param most integer about how many there is room for
---@return Tick[]
function Axis:ticks(most)
  local ticks = {}
  if self.categories then
    for i, name in ipairs(self.categories) do ticks[i] = { at = i, text = name } end
    return ticks
  end
  local step = axis.round_step((self.high - self.low) / most)
  for i, x in ipairs(self.log and log_values(self, most) or multiples(self.low, self.high, step)) do
    ticks[i] = self.log and { at = math.log(x, 10), text = spell(x) }
      or { at = x, text = spell(x, step) }
  end
  return ticks
end

return axis
