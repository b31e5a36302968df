"""Uses the server through the Python MCP SDK. Arguments: its HTTP address, then the command that starts it on stdio."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def use(server, mode):
    steps = []

    async def on_progress(done, total, message):
        steps.append(done)

    async with Client(server, mode=mode) as client:

        async def reference_to(name, arguments):
            reply = await client.call_tool(name, arguments, progress_callback=on_progress)
            return "$" + reply.structured_content["id"]

        tools = (await client.list_tools()).tools
        ndvi = await reference_to("calculate_batch_ndvi", {"input_nir_paths": "nir_*", "input_red_paths": "red_*"})
        means = await reference_to("calc_batch_image_mean", {"file_list": ndvi})
        mean = await client.call_tool("call_tool", {"name": "mean", "arguments": {"x": means}})
        preview = await client.call_tool("preview_raster", {"path": ndvi + "[0]"})
        refused = await client.call_tool("calc_batch_image_mean", {"file_list": "../elsewhere/private.tif"})
        return {
            "revision": client.protocol_version,
            "tools": [tool.name for tool in tools],
            "mean": mean.structured_content["value"],
            "progressed": bool(steps),
            "preview": preview.content[1].mime_type,
            "refusal": [refused.is_error, refused.structured_content["error"]["code"]],
        }


async def main(url, command, *args):
    servers = [StdioServerParameters(command=command, args=list(args)), url]
    print(json.dumps([await use(server, mode) for server in servers for mode in ["legacy", "auto"]]))


asyncio.run(main(*sys.argv[1:]))
