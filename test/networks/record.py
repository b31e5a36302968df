"""Records what PyTorch gives for a synthetic image, in pytorch.json, and makes the tiny CLIP beside it.

It needs torch and transformers. The tests read only what it wrote.
"""

import json
from pathlib import Path

import torch
import transformers

HERE = Path(__file__).parent
PHRASE = "An aerial photograph of 3 ships, in a harbour."
SAMPLES = 24


def pixels(width, height):
    """Waves and steps from -1 to 1, as in support/pytorch.ts."""
    channel, y, x = torch.meshgrid(*(torch.arange(n).double() for n in (3, height, width)), indexing="ij")
    return (0.5 * torch.sin(x / 9 + y / (5 + channel)) + (x // 150 + y // 200) % 2 - 0.5).float()[None]


def sampled(tensor):
    values = tensor.flatten()
    return [round(values[i * 104_729 % len(values)].item(), 5) for i in range(min(SAMPLES, len(values)))]


def dinov2():
    model = transformers.Dinov2Model.from_pretrained("facebook/dinov2-small")
    states = model(pixels(98, 70), output_hidden_states=True).hidden_states
    return {"tokens": sampled(torch.cat([model.layernorm(states[depth]) for depth in (6, 12)], 2))}


def siglip():
    name = "google/siglip-base-patch16-224"
    ids = transformers.AutoTokenizer.from_pretrained(name)(
        [PHRASE], padding="max_length", return_tensors="pt"
    ).input_ids
    model = transformers.SiglipModel.from_pretrained(name)
    result = model(ids, pixels(224, 224))
    return {"image": sampled(result.image_embeds * model.logit_scale.exp()), "text": sampled(result.text_embeds)}


def owlvit():
    name = "google/owlvit-base-patch32"
    text = transformers.AutoTokenizer.from_pretrained(name)([PHRASE], padding="max_length", return_tensors="pt")
    result = transformers.OwlViTForObjectDetection.from_pretrained(name)(pixel_values=pixels(768, 768), **text)
    return {"logits": sampled(result.logits), "boxes": sampled(result.pred_boxes)}


def sam():
    model = transformers.SamModel.from_pretrained("facebook/sam-vit-base")
    embedding = model.get_image_embeddings(pixels(1024, 1024))

    def answers(**prompt):
        results = [model(image_embeddings=embedding, multimask_output=several, **prompt) for several in (False, True)]
        masks, qualities = (torch.cat([result[part] for result in results], 2) for part in ("pred_masks", "iou_scores"))
        return {"masks": sampled(masks), "qualities": sampled(qualities)}

    return {
        "embedding": sampled(embedding.permute(0, 2, 3, 1)),
        "box": answers(input_boxes=torch.tensor([[[150.0, 200, 300, 400]]])),
        "point": answers(input_points=torch.tensor([[[[520.0, 310]]]])),
    }


def clip():
    """Random weights, saved as 16-bit floats."""
    torch.manual_seed(0)
    tower = {"hidden_size": 8, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    words = {"vocab_size": 8, "max_position_embeddings": 12, "bos_token_id": 6, "eos_token_id": 7}
    config = transformers.CLIPConfig(
        text_config=tower | words, vision_config=tower | {"image_size": 32, "patch_size": 16}, projection_dim=8
    )
    model = transformers.CLIPModel(config)
    for weight in model.parameters():
        weight.normal_(0, 0.5)
    model.half().save_pretrained(HERE / "tiny-clip")
    result = model.float().eval()(torch.tensor([[6, 1, 3, 7]]), pixels(32, 32))
    return {"image": sampled(result.image_embeds * model.logit_scale.exp()), "text": sampled(result.text_embeds)}


with torch.no_grad():
    recorded = {network.__name__: network() for network in (clip, dinov2, siglip, owlvit, sam)}
versions = {"torch": torch.__version__, "transformers": transformers.__version__}
(HERE / "pytorch.json").write_text(json.dumps({"versions": versions, "phrase": PHRASE, **recorded}) + "\n")
