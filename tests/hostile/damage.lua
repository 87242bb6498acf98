-- usage: polya tests/hostile/damage.lua SPECIMEN...
--
-- Changes one number or one list at a time in a saved value, behind the checksum, then restores
-- and uses it. Any outcome but a crash, a hang or a leak will do. Follows docs/saving.md.
package.path = "tests/?.lua;" .. package.path
local core = require "polya.core"
local use = dofile "tests/fuzz/restore.lua"

local NUMBERS = { 0, -1, 0.5, 3, 1e4, 1e300, 0 / 0 }
local MOST_EDITS = 1500

-- Each edit replaces the bytes from `first` to `last`.
local function edits_of(bytes)
  local edits, position = {}, 1
  local function size()
    position = position + 8
    return (string.unpack("<i8", bytes, position - 8))
  end
  local function number_at(place)
    for _, x in ipairs(NUMBERS) do
      table.insert(edits, { first = place, last = place + 7, bytes = string.pack("<d", x) })
    end
  end
  local function list(width, columns)
    local start = position - (columns and 16 or 8)
    local count = string.unpack("<i8", bytes, start)
    local length = count * width * (columns or 1)
    for _, kept in ipairs(count > 0 and { 0, count - 1 } or {}) do
      table.insert(edits, { first = start, last = position + length - 1,
        bytes = string.pack("<i8", kept)
          .. bytes:sub(start + 8, position + length // count * kept - 1) })
    end
    if width == 8 and length > 0 then
      for _, index in ipairs { 0, length // 16, length // 8 - 1 } do
        number_at(position + 8 * index)
      end
    end
    position = position + length
  end
  local function value()
    local code = bytes:byte(position)
    position = position + 1
    if code == 3 or code == 4 then
      number_at(position)
      position = position + 8
    elseif code == 5 or code == 11 then
      position = size() + position + (code == 11 and 8 or 0)
    elseif code == 6 or code == 8 then
      size()
      list(code == 6 and 8 or 4)
    elseif code == 7 then
      size()
      list(8, size())
    elseif code == 9 then
      for _ = 1, size() + 2 * size() do value() end
    end
    if code == 8 or code == 11 then value() end
  end
  value()
  assert(position == #bytes + 1, "the format is not as documented")
  return edits
end

local function damage(name, object)
  local bytes = core.encode(object).bytes
  local edits = edits_of(bytes)
  for i = 1, #edits, #edits // MOST_EDITS + 1 do
    local edit = edits[i]
    if os.getenv("HOSTILE_TRACE") then
      io.stderr:write(("%s: edit %d, after %q\n"):format(name, i,
        (bytes:sub(math.max(1, edit.first - 40), edit.first):gsub("[^%a_]+", " "))))
    end
    local changed = bytes:sub(1, edit.first - 1) .. edit.bytes .. bytes:sub(edit.last + 1)
    use(string.pack("<c1I8s8", "O", 0, changed))
  end
end

for _, specimen in ipairs(require "specimens") do
  for _, name in ipairs(arg) do
    seed(1)
    local made = specimen.name == name and specimen.make()
    if type(made) == "userdata" then damage(name, made) end
  end
end
