-- Puts errors in the user's terms: the cause and their own lines, without polya's internals.
local core = require "polya.core"
local hints = require "polya.prompt.hints"
local style = require "polya.prompt.style"

local MOST_CALLERS, DEEPEST_LEVEL, LONGEST_LINE = 8, 200, 160

local errors = {}

-- What was typed at the prompt, by chunk name.
---@type table<string, string>
local inputs = {}

--- Keeps an input, so that later errors can quote it.
---@param number integer
---@param code string
---@return string chunk_name
function errors.name_input(number, code)
  local name = "=input " .. number
  inputs[name] = code
  return name
end

---@param source string
---@return boolean
local function is_internal(source)
  return source == "=[C]" or source:find("@" .. core.home .. "/share/polya/lua/", 1, true) == 1
    or source:find("@" .. core.home .. "/lib/polya/", 1, true) == 1
end

---@param source string
---@param number integer
---@return string?
local function source_line(source, number)
  local code = inputs[source]
  if source:sub(1, 1) == "@" then
    local file <close> = io.open(source:sub(2))
    code = file and file:seek("set") and file:read("a") -- a pipe cannot be read again
  end
  for line in (code and code .. "\n" or ""):gmatch("(.-)\r?\n") do
    number = number - 1
    if number == 0 then return line:match("^%s*(.*)") end
  end
end

---@class Frame
---@field source string
---@field place string "file:line"
---@field line integer
---@field variables? table<string, any>

---@param level integer as the caller would count it
---@param f function
---@return table<string, any>
local function variables_at(level, f)
  local variables = {}
  for index = 1, debug.getinfo(f, "u").nups do
    local name, value = debug.getupvalue(f, index)
    variables[name] = value
  end
  for index = 1, math.huge do
    local name, value = debug.getlocal(level + 1, index)
    if not name then break end
    variables[name:find("^%(") and name .. index or name] = value
  end
  return variables
end

-- The user's functions on the stack, innermost first.
---@return Frame[]
local function user_frames()
  local frames = {}
  for level = 2, DEEPEST_LEVEL do
    local info = debug.getinfo(level, "Slf")
    if not info then break end
    if not is_internal(info.source) and info.currentline > 0 then
      frames[#frames + 1] = {
        source = info.source, line = info.currentline,
        place = info.short_src .. ":" .. info.currentline,
        variables = #frames == 0 and variables_at(level, info.func) or nil,
      }
    end
  end
  return frames
end

-- Lua shortens a long path to "...its/end.lua".
---@param message string
---@return string
local function without_internal_places(message)
  local folder = (core.home .. "/share/polya/lua/"):gsub("%p", "%%%0")
  return (message:gsub(folder .. "[%w_/]+%.lua:%d+: ", "")
    :gsub("%.%.%.[^:\n]*/lua/polya/[%w_/]+%.lua:%d+: ", ""))
end

---@param problem any
---@return string
local function message_of(problem)
  local metatable = getmetatable(problem)
  local printable = type(metatable) == "table" and metatable.__tostring
  if type(problem) == "string" or type(problem) == "number" or printable then
    return tostring(problem)
  end
  return ("(error object is a %s value)"):format(type(problem))
end

---@param frame Frame
---@return string?
local function quote(frame)
  local text = source_line(frame.source, frame.line)
  if not text then return nil end
  local cut = utf8.len(text) and utf8.offset(text, LONGEST_LINE)
  if cut and cut < #text then text = text:sub(1, cut - 1) .. " ..." end
  return ("  %s | %s"):format(frame.place, text)
end

-- The innermost frames, each line once, so that recursion does not fill the screen.
---@param lines string[]
---@param frames Frame[]
local function add_frames(lines, frames)
  local seen, shown = {}, 0
  for i, frame in ipairs(frames) do
    if not seen[frame.place] and shown < MOST_CALLERS then
      seen[frame.place], shown = true, shown + 1
      lines[#lines + 1] = quote(frame) or i > 1 and "  called from " .. frame.place or nil
    end
  end
end

--- Call from a message handler, while the stack that failed still stands.
---@param problem any the error
---@return string
function errors.explain(problem)
  local message = message_of(problem)
  if (os.getenv("POLYA_TRACEBACK") or "") ~= "" then return debug.traceback(message, 4) end
  local frames = user_frames()
  local frame = frames[1]
  local lines = { without_internal_places(message) }
  if frame then
    if inputs[frame.source] then -- the prompt's locals are upvalues only by our doing
      lines[1] = lines[1]:gsub("^input %d+:%d+: ", ""):gsub(frame.place .. ": ", "")
        :gsub("%(upvalue '", "(local '")
    end
    local hint = hints.for_error(lines[1], source_line(frame.source, frame.line), frame.variables)
    if hint then lines[1] = lines[1] .. "; " .. hint end
  end
  add_frames(lines, frames)
  return table.concat(lines, "\n")
end

--- For an input that does not compile.
---@param problem string
---@return string
function errors.explain_syntax(problem)
  local name, line, cause = problem:match("^(input %d+):(%d+): (.*)")
  if not name then return problem end
  local frame = { source = "=" .. name, line = tonumber(line), place = name .. ":" .. line }
  local hint = hints.for_syntax(inputs[frame.source])
  return table.concat({ cause .. (hint and "; " .. hint or ""), quote(frame) }, "\n")
end

--- An explanation as the prompt prints it.
---@param explanation string
---@param skipped integer how many pasted lines will now not run
---@return string
function errors.for_prompt(explanation, skipped)
  local look = style.of("stderr")
  local text = explanation:gsub("\n(  [^\n]-:%d+ | )([^\n]*)", function(place, code)
    return "\n" .. look:paint("faint", place) .. look:highlight(code)
  end)
  if explanation:find("^interrupted") then
    text = "\n" .. look:paint("error", "interrupted")
  else
    text = look:paint("error", "error: ") .. text
  end
  return skipped > 0 and text .. look:paint("faint", "\nThe rest of the paste did not run.") or text
end

return errors
