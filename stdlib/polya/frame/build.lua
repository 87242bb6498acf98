-- Checks and packs what a frame is made from.
local core = require "polya.core"

local build = {}

local MISSING = 0 / 0

---@class FrameSource where a frame that was read from a file came from
---@field path string
---@field lines any each row's line, as an array
---@field decimal string
---@field decimal_is_sure? boolean
---@field doubtful? integer the header's line, if it could as well be data

---@class FrameSpec
---@field [integer] {[1]: string, [2]: any, format?: string} a name, its values, and how they print
---@field title? string printed above
---@field notes? string[] printed beneath
---@field kind? string takes more methods from the module `polya.frames.KIND`
---@field methods? table<string, function> more methods, which are not saved
---@field info? table whatever those methods need
---@field source? FrameSource

---@param name string
---@param values any
---@return any column an array or labels
local function pack(name, values)
  if type(values) == "table" and type(values[1]) == "boolean" then
    local words = {}
    for i, flag in ipairs(values) do words[i] = tostring(flag) end
    values = words
  end
  local packed, column = pcall(core.column, values)
  if packed then return column end
  return core.raise(("frame: in '%s', %s"):format(name, (column:gsub("^.-:%d+: ", ""))))
end

---@param given FrameSpec
---@return FrameSpec
local function pack_columns(given)
  local spec, seen = {}, {}
  for j, column in ipairs(given) do
    if type(column) ~= "table" or type(column[1]) ~= "string" then
      core.raise(('frame: column %d must be a name and its values, as in {"n", {1, 2}}'):format(j))
    end
    local name = column[1]
    if seen[name] then core.raise(("frame: two columns are named '%s'"):format(name)) end
    seen[name] = true
    spec[j] = { name, pack(name, column[2]), format = column.format }
    if #spec[j][2] ~= #spec[1][2] then
      local message = "frame: '%s' has %d rows, but '%s' has %d"
      core.raise(message:format(name, #spec[j][2], spec[1][1], #spec[1][2]))
    end
  end
  return spec
end

local FIELDS = {
  title = "string", notes = "table", kind = "string", methods = "table", info = "table",
  source = "table",
}

---@param given FrameSpec
---@return FrameSpec
function build.spec(given)
  if type(given) ~= "table" then
    core.raise('frame: expected columns, as in frame{{"n", {1, 2}}}, but got ' .. tostring(given))
  end
  local spec = pack_columns(given)
  for key, value in pairs(given) do
    if not spec[key] and type(value) ~= FIELDS[key] then
      core.raise(('frame: unexpected field %s; a column is written {"name", values}'):format(key))
    end
    spec[key] = spec[key] or value
  end
  if spec.kind and not spec.kind:find("^[%w_]+$") then core.raise("frame: kind must be a name") end
  return spec
end

---@param rows table[]
---@return string[]
local function sorted_keys(rows)
  local names, seen = {}, {}
  for _, row in ipairs(rows) do
    for key in pairs(row) do
      if type(key) ~= "string" then core.raise("frame.from_rows: lists as rows need names") end
      if not seen[key] then seen[key], names[#names + 1] = true, key end
    end
  end
  table.sort(names)
  return names
end

---@param rows table[]
---@param names? string[]
---@return FrameSpec
function build.from_rows(rows, names)
  if type(rows) ~= "table" or type(names or {}) ~= "table" then
    core.raise("frame.from_rows: expected a list of rows, and perhaps a list of names")
  end
  for i, row in ipairs(rows) do
    if type(row) ~= "table" then core.raise(("frame.from_rows: row %d is no table"):format(i)) end
  end
  local spec = {}
  for j, name in ipairs(names or sorted_keys(rows)) do
    local values = {}
    for i, row in ipairs(rows) do
      local value = row[name]
      if value == nil then value = row[j] end
      values[i] = type(value) == "boolean" and tostring(value) or value or MISSING
    end
    spec[j] = { name, values }
  end
  return spec
end

return build
