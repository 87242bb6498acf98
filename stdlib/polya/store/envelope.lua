-- The header that lets a reader tell a whole record from a foreign, newer, cut or damaged one.
local core = require "polya.core"

local envelope = {}

-- As in PNG, the high byte and the line ending show up a transfer that took the file for text.
local MAGIC = "\x89POLYA\r\n"
local FORMAT = 1
local HEADER = "<c8I4I8c8"
local HEADER_SIZE = string.packsize(HEADER)

---@param payload string
---@return string
function envelope.header(payload)
  return HEADER:pack(MAGIC, FORMAT, #payload, core.checksum(payload))
end

---@param payload string
---@return string
function envelope.seal(payload)
  return envelope.header(payload) .. payload
end

---The payload of the next record in a file, or nil and what is wrong.
---@param file file*
---@return string?, string?
function envelope.read(file)
  local header, problem = file:read(HEADER_SIZE)
  if not header then return nil, problem or "it is empty" end
  if header:sub(1, #MAGIC) ~= MAGIC:sub(1, #header) then
    return nil, "it was not written by polya"
  end
  if #header < HEADER_SIZE then return nil, "it is cut short" end
  local _, format, length, checksum = HEADER:unpack(header)
  if format > FORMAT then
    return nil, ("it has format %d, but this polya reads only up to %d; use a newer one")
      :format(format, FORMAT)
  end
  local start, finish = file:seek(), file:seek("end")
  if not start then return nil, "it is not a regular file" end
  file:seek("set", start)
  if length < 0 or length > finish - start then return nil, "it is cut short" end
  local payload = length > 0 and file:read(length) or ""
  if format < 1 or core.checksum(payload) ~= checksum then
    return nil, "it is damaged: its checksum does not match"
  end
  return payload
end

return envelope
