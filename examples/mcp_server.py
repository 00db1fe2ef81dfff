"""An MCP server that offers a surface's intents as tools, and answers with the checked call."""

import asyncio
import json
import sys

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from toolchain import api

surface = api.load_surface(sys.argv[1])


async def list_tools(context, request):
    return types.ListToolsResult.model_validate(api.list_tools(surface))


async def call_tool(context, request):
    try:
        call = api.check_tool_call(surface, request.name, request.arguments)
    except api.Refused as refused:
        faults = [f"{d.message}; {d.help}" if d.help else d.message for d in refused.diagnostics]
        return types.CallToolResult(content=[types.TextContent(text="\n".join(faults))], is_error=True)
    answer = json.dumps({"call": call.call, "args": call.args})  # a host calls its plugin here
    return types.CallToolResult(content=[types.TextContent(text=answer)])


async def main():
    server = Server(
        surface.id, instructions=surface.meaning, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
