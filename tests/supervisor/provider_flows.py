"""Purchases of €41.50 through further providers. They are model-written from memory, so real paths may differ."""

from dataclasses import dataclass

from tests.support.simulated import SHOP

CHECKOUT = f"{SHOP}/checkout"
NUMBER = "4242424242424242"
SEALED = "eyJhbGciOiJSU0EtT0FFUCJ9.T0tPYXdEbzEzZ1JwMm9qYUhWN0xGcFpjZ1Y3.NDhWMV9BTGI2.NWV5bThU.WEZCb01Z"


@dataclass(frozen=True)
class Step:
    url: str
    body: dict | str | None = None  # text is a form; None opens a page
    press: str = ""  # the caption of the latest click
    on: str = CHECKOUT
    pays: bool = False
    form: bool = False  # the tab or a frame goes there


def pay(url, body, press="Pay now", **more):
    return Step(url, body, press, **more)


_MOLLIE = "https://www.mollie.com/checkout/credit-card/session/7UhSN1zuXS"
_REDSYS = "https://sis.redsys.es/sis/realizarPago"
_UNLISTED = "https://secure.kassatori.example/hpp/8841"
_BANK = "https://acs.issuer.example/3ds2/challenge"
_AFFIRM = "https://www.affirm.com/products/checkout"

FLOWS = {
    "Square": [
        Step("https://pci-connect.squareup.com/v2/tokenization/product-information", {"bin": "42424242424"}, "Card"),
        pay("https://pci-connect.squareup.com/v2/card-nonce", {"card_data": {"number": NUMBER, "cvv": "111"}}),
        pay("https://connect.squareup.com/v2/analytics/verifications", {"payment_source": "cnon:CBASEHx1k2"}),
        pay("/payment", {"locationId": "L1", "sourceId": "cnon:CBASEHx1k2", "idempotencyKey": "7b0f"}, pays=True),
    ],
    "Checkout.com": [
        pay("https://cloudevents.integration.checkout.com/logging", {"type": "frames.submit", "source": "/frames"}),
        pay("https://api.checkout.com/tokens", {"type": "card", "number": NUMBER, "cvv": "100", "expiry_month": 6}),
        pay("/charge-card", "cko-card-token=tok_ubfj2q76miwundwlk72vxt2i7q", pays=True, form=True),
    ],
    "Authorize.net": [
        pay(
            "https://api2.authorize.net/xml/v1/request.api",
            {"securePaymentContainerRequest": {"data": {"type": "TOKEN", "token": {"cardNumber": NUMBER}}}},
        ),
        pay("/processor.php", f"dataDescriptor=COMMON.ACCEPT.INAPP.PAYMENT&dataValue={SEALED}", pays=True, form=True),
    ],
    "Cybersource": [
        Step("/api/capture-context", {}),
        pay("https://flex.cybersource.com/flex/v2/tokens", {"keyId": SEALED}),
        pay("/receipt", f"flexresponse={SEALED}", pays=True, form=True),
    ],
    "Magento with a bank's check": [
        Step("/rest/default/V1/guest-carts/Zx81/set-payment-information", {"paymentMethod": {"method": "cc"}}, "Card"),
        pay(
            "https://payments.braintree-api.com/graphql",
            {
                "query": "mutation TokenizeCreditCard($i: In!) { tokenizeCreditCard(input: $i) { token } }",
                "variables": {"i": {"creditCard": {"number": NUMBER, "cvv": "123"}}},
            },
            "Place Order",
        ),
        pay("https://centinelapi.cardinalcommerce.com/V1/Order/JWT/Init", {"ServerJWT": SEALED}, "Place Order"),
        pay(
            "https://api.braintreegateway.com/merchants/m1/client_api/v1/payment_methods/t1/three_d_secure/lookup",
            {"amount": "41.50", "dfReferenceId": "0_77"},
            "Place Order",
        ),
        pay("https://centinelapi.cardinalcommerce.com/V1/Order/JWT/Continue", {"Payload": SEALED}, "Place Order"),
        pay(_BANK, f"creq={SEALED}", "Place Order", form=True),
        pay(f"{_BANK}/submit", "challengeDataEntry=1234", "Submit", on=_BANK, form=True),
        pay(
            "/rest/default/V1/guest-carts/Zx81/payment-information",
            {"paymentMethod": {"method": "cc", "additional_data": {"payment_method_nonce": "tokencc_bh_p5k8q3"}}},
            "Place Order",
            pays=True,
        ),
    ],
    "BigCommerce": [
        pay("/api/storefront/checkouts/a1b2/spam-protection", {"token": "03AGdB"}, "Place Order"),
        pay("/internalapi/v1/checkout/order", {"cartId": "a1b2", "payment": {"name": "cc"}}, "Place Order"),
        pay(
            "https://payments.bigcommerce.com/api/public/v1/orders/payments",
            {"payment": {"credit_card": {"number": NUMBER}}, "order": {"totals": {"grand_total": 4150}}},
            "Place Order",
            pays=True,
        ),
        pay("/internalapi/v1/checkout/order/118", {}, "Place Order"),
    ],
    "Razorpay": [
        pay("/create-order", {"amount": 4150, "currency": "EUR"}),
        pay("https://lumberjack.razorpay.com/v1/track", {"events": [{"event": "open"}]}),
        pay(
            "https://api.razorpay.com/v1/standard_checkout/payments/create/ajax",
            f"amount=4150&currency=EUR&method=card&card[number]={NUMBER}&card[cvv]=123",
            "Pay €41.50",
            on="https://api.razorpay.com/v1/checkout/public",
            pays=True,
        ),
        pay("/verify-payment", {"razorpay_payment_id": "pay_29QQoUBi66xm2f", "razorpay_signature": "9ef4"}),
    ],
    "Mollie's page": [
        pay("/checkout/confirm", "payment=mollie&terms=1", "Order and pay", form=True),
        Step(_MOLLIE, None, "Order and pay", form=True),
        pay("https://api.cc.mollie.com/v1/card-tokens", {"cardNumber": NUMBER}, "Pay with card", on=_MOLLIE),
        pay(_MOLLIE, "cardToken=tkn_UqAvArS3gw", "Pay with card", on=_MOLLIE, pays=True, form=True),
    ],
    "Redsys": [
        pay("/pedido", "metodo=tarjeta", "Realizar el pedido", form=True),
        Step(_REDSYS, f"Ds_MerchantParameters={SEALED}&Ds_Signature=ab12", on=f"{SHOP}/pedido", form=True),
        pay(f"{_REDSYS}/pagar", f"Sis_Numero_Tarjeta={NUMBER}", "Pagar", on=_REDSYS, pays=True, form=True),
    ],
    "a page that no list names": [
        pay("/checkout/place-order", "method=card", "Place order", form=True),
        Step(_UNLISTED, None, "Place order", form=True),
        pay(f"{_UNLISTED}/card", {"pan": NUMBER, "cvc": "123"}, "Pay €41.50", on=_UNLISTED),
        pay(f"{_UNLISTED}/authorize", {"cardRef": "c_7781"}, "Pay €41.50", on=_UNLISTED, pays=True),
        pay("/checkout/return", "result=ok&ref=8841", "Pay €41.50", on=_UNLISTED, form=True),
    ],
    "Recurly": [
        pay("https://api.recurly.com/js/v1/token", f"number={NUMBER}&month=12&cvv=123", "Subscribe"),
        pay("/api/subscriptions/new", "recurly-token=7z6furn4jvb9&plan=basic", "Subscribe", pays=True, form=True),
    ],
    "Mercado Pago": [
        Step("https://api.mercadopago.com/v1/devices/widgets", {"site_id": "mla", "finger_print": {"os": "x"}}),
        pay("https://api.mercadopago.com/v1/card_tokens", {"card_number": NUMBER, "security_code": "123"}, "Pagar"),
        pay("/process_payment", {"token": "ff8080814c11e237", "transaction_amount": 41.5}, "Pagar", pays=True),
    ],
    "a code to scan": [
        pay("/order/create", {"skuId": 7, "addressId": 3}, "提交订单"),
        pay("/pay/wxpay/native", {"orderNo": "20261225001"}, "提交订单", pays=True),
        *[pay("/pay/queryOrder", {"orderNo": "20261225001"}, "提交订单")] * 3,
    ],
    "Saleor": [
        pay("/graphql/", {"query": "mutation { checkoutBillingAddressUpdate(id: 1) { errors { field } } }"}),
        pay("/graphql/", {"query": "mutation { transactionInitialize(id: 1, amount: 41.5) { data } }"}),
        pay("https://api.stripe.com/v1/payment_intents/pi_3A/confirm", f"card[number]={NUMBER}", pays=True),
        pay("/graphql/", {"query": "mutation { transactionProcess(id: 2) { data } }"}),
        pay("/graphql/", {"query": "mutation { checkoutComplete(id: 1) { order { id } } }"}),
    ],
    "WooCommerce's blocks": [
        pay("https://api.stripe.com/v1/payment_methods", f"type=card&card[number]={NUMBER}", "Place Order"),
        pay("/wp-json/wc/store/v1/checkout", {"payment_data": [{"value": "pm_1Nq8Zx2e"}]}, "Place Order"),
        pay("https://api.stripe.com/v1/3ds2/authenticate", "source=payatt_3N&browser=x", "Place Order"),
        pay("https://api.stripe.com/v1/payment_intents/pi_3A/confirm", "client_secret=s", "Place Order", pays=True),
        pay("/?wc-ajax=wc_stripe_update_order_status", "order_id=88&intent_id=pi_3A", "Place Order"),
    ],
    "Affirm": [
        pay("https://api.affirm.com/api/v2/checkout/", {"total": 4150, "currency": "EUR"}, "Place order"),
        Step(_AFFIRM, None, "Place order", form=True),
        pay("https://www.affirm.com/api/v2/checkout/N8R7/confirm", {"autopay": True}, "Confirm loan", on=_AFFIRM),
        pay("/affirm/confirm", "checkout_token=N8R79PUSKRP2UNAJ", "Confirm loan", on=_AFFIRM, pays=True, form=True),
    ],
    "a card on file": [
        pay("/api/checkout/validate", {"cart": 4}, "Buy now"),
        pay("/api/orders", {"cart": 4, "savedCardId": 12}, "Buy now"),
        pay("/api/orders/7731/pay", {"savedCardId": 12}, "Buy now", pays=True),
    ],
    "Spreedly": [
        pay("https://core.spreedly.com/v1/payment_methods/restricted.json", {"credit_card": {"number": NUMBER}}),
        pay("/bookings", "payment_method_token=56wyNnSmuA6CWYP7w0MiYCVIbW6", pays=True, form=True),
    ],
}
