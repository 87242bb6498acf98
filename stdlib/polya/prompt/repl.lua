-- The prompt: reads inputs, runs them and prints their values.
local complete = require "polya.prompt.complete"
local errors = require "polya.prompt.errors"
local hints = require "polya.prompt.hints"
local lexer = require "polya.prompt.lexer"
local scope = require "polya.prompt.scope"
local show = require "polya.prompt.show"
local style = require "polya.prompt.style"

---@class Editor
---@field read fun(prompt: string, completer: function): string|false|nil false after Ctrl-C
---@field remember fun(entry: string)

---@class Session
---@field call fun(f: function, ...): boolean, ... a pcall that Ctrl-C stops, and that explains
---@field editor Editor
---@field waiting string[] pasted lines that have yet to run
---@field inputs integer
local Session = {}
Session.__index = Session

-- Stands in for the editor when the input is a pipe or a file.
---@type Editor
local plain_editor = {
  read = function(prompt)
    io.stdout:write((prompt:gsub("[\1\2]", ""))):flush()
    return io.stdin:read("l")
  end,
  remember = function() end,
}

-- Readline needs colour codes marked, to know that they take no room.
---@param continuing boolean
---@return string
local function prompt_text(continuing)
  local custom = rawget(_G, continuing and "_PROMPT2" or "_PROMPT")
  if custom ~= nil then return tostring(custom) end
  local painted = style.of("stdout"):paint("prompt", continuing and ">>" or ">")
  return painted:gsub("\27%[[%d;]*m", "\1%0\2") .. " "
end

-- `?name` and stock Lua's `=expression`.
---@param code string
---@return string
local function expand_shorthand(code)
  local topic = code:match("^%s*%?%s*(.-)%s*$") or code:match("^%s*([%w_.:]+)%?%s*$")
  if topic then return ("polya.help(%s)"):format(topic == "" and "" or ("%q"):format(topic)) end
  return (code:gsub("^=", ""))
end

---@param code string
---@return "expression"|"statement"|"unfinished"|"invalid"
local function classify(code)
  local tokens = lexer.significant(code)
  local as_expression, expression_problem = load("return " .. code)
  if as_expression and #tokens > 0 and tokens[#tokens].text ~= ";" then return "expression" end
  local _, problem = load(code, "=", "t")
  if not problem then return "statement" end
  local unfinished = problem:find("<eof>$") or (expression_problem or ""):find("near <eof>$")
  -- A quoted string cannot go on to the next line.
  return unfinished and not problem:find("unfinished string") and "unfinished" or "invalid"
end

---@param so_far string? the earlier lines of this input
---@return string|false|nil
function Session:next_line(so_far)
  if #self.waiting == 0 then
    local text = self.editor.read(prompt_text(so_far ~= nil), function(before, word)
      return complete((so_far and so_far .. "\n" or "") .. before, word)
    end)
    if not text then return text end
    for line in (text:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n") do
      table.insert(self.waiting, line)
    end
  end
  return table.remove(self.waiting, 1)
end

-- A pasted line such as `:plot()` or `+ 1` belongs to the line before it.
---@return boolean
function Session:paste_continues()
  local first = lexer.significant(self.waiting[1] or "")[1]
  if not first then return false end
  return first.text == "and" or first.text == "or" or first.text == ":"
    or first.kind == "symbol" and first.text:find("^[.+*/^]") ~= nil
end

---@return string|false|nil code false if it was abandoned, nil at the end of the input
function Session:read()
  local code = self:next_line()
  while code and (classify(expand_shorthand(code)) == "unfinished" or self:paste_continues()) do
    local line = self:next_line(code)
    if line == nil then break end
    code = line and code .. "\n" .. line
  end
  return code
end

---@param code string
---@param ... any its values
local function print_values(code, ...)
  if select("#", ...) == 0 then return end
  if ... ~= nil then rawset(_G, "_", (...)) end
  local look, hint = style.of("stdout"), ... == nil and hints.for_nil(code)
  io.stdout:write(show(look, ...), hint and look:paint("faint", "  -- " .. hint) or "", "\n")
end

---@param code string
---@return boolean ran
---@return string? problem
function Session:evaluate(code)
  self.inputs = self.inputs + 1
  local name = errors.name_input(self.inputs, code)
  local source = expand_shorthand(code)
  local kind = classify(source)
  local chunk, problem
  if kind == "expression" or kind == "statement" then
    chunk, problem = scope:compile(source, name, kind == "expression")
  else
    problem = select(2, load(source, name, "t"))
  end
  if not chunk then return false, errors.explain_syntax(problem --[[@as string]]) end
  return self.call(function() print_values(source, chunk()) end)
end

---@param code string
function Session:respond(code)
  if not code:find("%S") then return end
  self.editor.remember(code)
  if (code == "exit" or code == "quit") and scope:variables()[code] == nil then os.exit(0, true) end
  local ran, problem = self:evaluate(code)
  io.stdout:flush()
  if ran then return end
  io.stderr:write(errors.for_prompt(tostring(problem), #self.waiting), "\n")
  self.waiting = {}
end

local repl = {}

---@param call fun(f: function, ...): boolean, ...
---@param editor Editor? nil unless the input is a terminal
function repl.run(call, editor)
  local session = { call = call, editor = editor or plain_editor, waiting = {}, inputs = 0 }
  setmetatable(session, Session)
  if editor then
    print(style.of("stdout"):paint("faint", "help() to begin, ?name for any name, Ctrl-D to leave"))
  end
  repeat
    local code = session:read()
    if code then session:respond(code) end
  until code == nil
  if not editor then io.stdout:write("\n") end
end

return repl
