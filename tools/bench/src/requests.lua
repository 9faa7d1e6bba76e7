-- The requests that wrk sends. Its argument is a Lua file that gives a list of them, which are sent in turn.
-- The 32 letters n in a request become a new id each time. The second argument, a number, decides those ids.
-- With a third argument, wrk ends after so many answers, and at the first one that is no success.
local list, turn, run = {}, 0, 0

function init(args)
  run = tonumber(args[2])
  for index, text in ipairs(dofile(args[1])) do
    local before, after = text:match('^(.-)nnnnnnnn%-nnnn%-nnnn%-nnnn%-nnnnnnnnnnnn(.*)$')
    list[index] = before and { before, after } or text
  end
  math.randomseed(run)
  local unanswered = tonumber(args[3])
  response = unanswered and function(status)
    unanswered = unanswered - 1
    if status >= 300 or unanswered == 0 then os.exit(status >= 300 and 1 or 0) end
  end
end

function request()
  turn = turn + 1
  local item = list[turn % #list + 1]
  if type(item) == 'string' then return item end
  return item[1] .. string.format('%08x-%04x-4000-8000-%012x', math.random(0, 2 ^ 31 - 1), run, turn) .. item[2]
end
