"""Tiny models in the layouts of the real ones."""

import io
import json

import sentencepiece
import torch
import transformers
from awesome_align.configuration_bert import BertConfig
from awesome_align.modeling import BertForMaskedLM
from awesome_align.tokenization_bert import BertTokenizer

WORDS = [f"w{number}" for number in range(30)]
LEARNED = {"the book is good": "le livre est bon", "a long film": "un film trop long"}


def awesome_checkpoint(folder, seed=0, positions=64):
    """Random weights, saved by awesome-align's own classes. The special pieces have mBERT's ids, which it expects."""
    pieces = ["[PAD]", *(f"[unused{n}]" for n in range(99)), "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *WORDS]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces))
    tokenizer = BertTokenizer(str(folder / "vocab.txt"), do_lower_case=False)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(seed)
    model = BertForMaskedLM(BertConfig(len(pieces), max_position_embeddings=positions, initializer_range=0.1, **sizes))
    for name, weights in model.named_parameters():
        if "LayerNorm" in name or "bias" in name:  # which all begin alike
            weights.data += torch.randn_like(weights) / 20
    model.save_pretrained(str(folder))
    tokenizer.save_pretrained(str(folder))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    return model.eval(), tokenizer


def random_sentences(count, longest=20):
    random = torch.Generator().manual_seed(count)
    lengths = torch.randint(1, longest, (count,), generator=random).tolist()
    return [
        [WORDS[n % 30] + "s" * (n >= 30) for n in torch.randint(40, (length,), generator=random).tolist()]
        for length in lengths
    ]


def teach_marian(folder):
    """In OPUS-MT's layout. It learns two sentences by heart."""
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*LEARNED, *LEARNED.values()]),
        model_writer=pieces,
        model_type="word",
        vocab_size=15,
        minloglevel=2,
    )
    words = sorted({f"▁{word}" for pair in LEARNED.items() for text in pair for word in text.split()})
    vocabulary = {piece: index for index, piece in enumerate(["</s>", "<unk>", *words, "<pad>"])}
    (folder / "pieces.spm").write_bytes(pieces.getvalue())
    (folder / "pieces.json").write_text(json.dumps(vocabulary))
    tokenizer = transformers.MarianTokenizer(*(str(folder / f"pieces.{kind}") for kind in ("spm", "spm", "json")))
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    pad = vocabulary["<pad>"]
    torch.manual_seed(0)
    model = transformers.MarianMTModel(
        transformers.MarianConfig(
            vocab_size=pad + 1,
            d_model=32,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            scale_embedding=True,
            dropout=0,
            **sizes,
        )
    )
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    batch = tokenizer(list(LEARNED), text_target=list(LEARNED.values()), padding=True, return_tensors="pt")
    for _ in range(60):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        model.get_input_embeddings().weight.grad[pad] = 0  # Marian starts decoding from a zero vector
        optimizer.step()
    for part in (model, tokenizer):
        part.save_pretrained(folder)
